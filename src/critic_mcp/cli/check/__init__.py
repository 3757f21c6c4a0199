"""`critic-mcp check`: many files against their sources, for a terminal or for CI."""
