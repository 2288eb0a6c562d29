"""Clocks, test pictures and tables for the timings and the suites."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from skimage import data

SHARED = Path(__file__).parents[2] / "shared" / "data"
RETINT = [sys.executable, "-m", "retint"]
# Work is not repeated once it has taken this long in all.
ENOUGH_SECONDS = 1.0

# A child inherits its parent's peak memory, so a small go-between starts and measures it.
_GO_BETWEEN = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
"""


def timed[Result](work: Callable[[], Result]) -> tuple[float, Result]:
    """The seconds that one run takes, and its result."""
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def seconds(work: Callable[[], object], repeats: int = 5, *, warm_up: bool = True) -> float:
    """The median time of `work`. Slow work is repeated less, and may spare the run to warm up."""
    first = timed(work)[0]
    if first > ENOUGH_SECONDS and not warm_up:
        return first
    return _repeated(lambda: timed(work), repeats)[0]


def cold(command: Sequence[object], repeats: int = 3) -> tuple[float, float]:
    """The median seconds and the peak megabytes of a whole process."""
    arguments = [sys.executable, "-c", _GO_BETWEEN, *map(str, command)]
    spent, (_, peak) = _repeated(
        lambda: [*map(float, subprocess.check_output(arguments).split())], repeats
    )
    return spent, peak


def _repeated(run: Callable[[], Sequence], most: int) -> tuple[float, Sequence]:
    """Of runs that each start with their seconds: the median, and the last run."""
    times = []
    while len(times) < most and sum(times) < ENOUGH_SECONDS:
        times.append((last := run())[0])
    return statistics.median(times), last


def colorize_cold(source: Path, *options: object) -> tuple[float, float]:
    return cold([*RETINT, "colorize", source, "--force", *options])


def saved(path: Path, pixels: np.ndarray) -> Path:
    """Write gray, RGB or RGBA pixels. JPEG is at quality 95."""
    Image.fromarray(pixels).save(path, quality=95, compress_level=1)
    return path


def gray_scan(megapixels: float) -> np.ndarray:
    """A 3:2 gray photograph of that size, with grain so that it compresses like a scan."""
    height = round((megapixels * 1e6 / 1.5) ** 0.5)
    gray = cv2.cvtColor(data.coffee(), cv2.COLOR_RGB2GRAY)
    large = cv2.resize(gray, (round(height * 1.5), height), interpolation=cv2.INTER_CUBIC)
    return cv2.add(large, np.random.default_rng(0).integers(0, 8, large.shape, np.uint8))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Print rows as they are measured, and return the whole."""
    lines = [f"| {' | '.join(header)} |\n|{'---|' * len(header)}"]
    print(f"\n{lines[0]}")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        lines.append(f"| {' | '.join(cells)} |")
        print(lines[-1], flush=True)
    return "\n".join(lines)
