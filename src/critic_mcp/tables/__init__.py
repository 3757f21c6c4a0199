"""The one typed table model, and read-only SQL over it."""
