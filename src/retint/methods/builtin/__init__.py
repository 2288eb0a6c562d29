"""Retint's own model."""
