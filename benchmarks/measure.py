"""Clocks, test pictures and tables for the suites."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from skimage import data

SHARED = Path(__file__).parents[2] / "shared" / "data"
RETINT = [sys.executable, "-m", "retint"]

# A child inherits its parent's peak memory, so a small go-between starts and measures it.
_GO_BETWEEN = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
"""


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median time of `work`, after one run to warm up."""
    work()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def cold(command: Sequence[object], repeats: int = 3) -> tuple[float, float]:
    """The median seconds and the peak megabytes of a whole process."""
    arguments = [sys.executable, "-c", _GO_BETWEEN, *map(str, command)]
    runs = [subprocess.check_output(arguments).split() for _ in range(repeats)]
    return statistics.median(float(run[0]) for run in runs), max(float(run[1]) for run in runs)


def gray_scan(megapixels: float) -> np.ndarray:
    """A 3:2 gray photograph of that size, with grain so that it compresses like a scan."""
    height = round((megapixels * 1e6 / 1.5) ** 0.5)
    gray = cv2.cvtColor(data.coffee(), cv2.COLOR_RGB2GRAY)
    large = cv2.resize(gray, (round(height * 1.5), height), interpolation=cv2.INTER_CUBIC)
    return cv2.add(large, np.random.default_rng(0).integers(0, 8, large.shape, np.uint8))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows as they are measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
