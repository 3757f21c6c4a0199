"""How the local reasoner answers a question."""
