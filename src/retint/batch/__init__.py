"""Coloring many files."""
