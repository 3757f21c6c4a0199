"""Checks of names and values in code. Code is only ever parsed, never imported or run."""
