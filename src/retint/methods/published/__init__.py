"""Colorizers that others have published, run from their own checkpoints."""
