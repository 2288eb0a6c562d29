"""Measures of one colored picture against its original."""
