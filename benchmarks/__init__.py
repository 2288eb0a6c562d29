"""Speed, in `timings`, and quality, in `suites`. See `python -m benchmarks --help`."""
