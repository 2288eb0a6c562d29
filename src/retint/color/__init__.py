"""Color science as pure array functions."""
