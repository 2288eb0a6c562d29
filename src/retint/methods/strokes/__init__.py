"""Classical methods that spread the color of strokes."""
