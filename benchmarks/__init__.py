"""Speed and quality, each beside a peer or a floor. Run `python -m benchmarks [SUITE...]`."""
