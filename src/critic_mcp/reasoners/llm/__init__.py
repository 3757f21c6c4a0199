"""The reasoner that asks a language model."""
