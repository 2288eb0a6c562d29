"""Data sets, their labels, and the sample drawn from them."""
