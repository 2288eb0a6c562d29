"""Coloring film."""
