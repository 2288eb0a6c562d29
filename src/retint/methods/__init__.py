"""Ways to find the chroma of a gray picture."""
