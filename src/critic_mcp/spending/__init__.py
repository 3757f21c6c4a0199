"""Caps, daily limits and prices."""
