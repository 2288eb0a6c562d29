"""Runs the colorizers on the sample, and keeps their scores."""
