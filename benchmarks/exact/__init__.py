"""Benchmarks of the exact checks. They need no model: a claim that no check settles counts as not settled."""
