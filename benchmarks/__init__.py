"""Measurements of the product, driven as its users drive it."""

import tests.offline  # noqa: F401
