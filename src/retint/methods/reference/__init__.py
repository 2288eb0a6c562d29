"""Classical methods that take color from a reference picture."""
