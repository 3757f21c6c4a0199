"""The reasoner that needs no key."""
