"""Figures, drawn from tidy tables in one theme."""
