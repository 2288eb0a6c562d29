"""Finds skin, and names its tone."""
