"""The evidence pool, and the rules that every verdict must pass."""
