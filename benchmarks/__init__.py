"""Measurements of the product, driven as its users drive it."""
