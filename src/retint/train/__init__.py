"""Training colorizers. Importing this package needs no PyTorch; `retint.train.run` does."""
