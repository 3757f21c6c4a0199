"""Figures, dates, units and the calculator."""
