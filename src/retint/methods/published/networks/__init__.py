"""The published networks in PyTorch. Attribute names are the keys of the makers' checkpoints."""
