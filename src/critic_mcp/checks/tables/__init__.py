"""Checks over tables and records."""
