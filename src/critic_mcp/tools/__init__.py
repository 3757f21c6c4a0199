"""The three tools: how each lists its work, its graph over `gather`, and its result."""
