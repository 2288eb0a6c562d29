"""Measures of quality. Each module has a `run` that prints its tables."""
