"""Coloring one still picture."""
