"""Shots long enough to show that memory does not grow with length."""

from functools import partial

from benchmarks.timings.film import long_shots

rows = partial(long_shots, cases=[(128, 72, 600), (1920, 1080, 20)])
