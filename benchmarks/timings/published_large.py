"""The other published models, which leave 5 GB more in the cache."""

from functools import partial

from benchmarks.timings import published

# ddcolor-artistic differs from ddcolor only in its weights.
rows = partial(
    published.rows, names=("deoldify-artistic", "deoldify-stable", "deoldify-video", "ddcolor")
)
