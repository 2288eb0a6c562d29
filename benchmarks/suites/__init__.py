"""One module a suite: each defines `run()`."""
