"""Flat color for line art and manga."""
