"""Every kind of guidance and every classical method, beside the built-in model with no guidance."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from skimage import data

import retint
from benchmarks.measure import colorize_cold, gray_scan, saved, seconds, timed
from benchmarks.suites import references, strokes
from benchmarks.timings import API, COMMAND, Row
from retint.color.pixels import resize
from retint.methods.strokes.graph import spread

FLOOR = "No guidance"


def rows(folder: Path) -> Iterator[Row]:
    for megapixels in (0.4, 12):
        yield from _guided(folder, megapixels)
    for megapixels in (0.04, 0.4):
        system = strokes.levin_system(megapixels)
        row = Row("Levin's system", API, f"{megapixels} MP", seconds(partial(spread, *system)))
        yield row.beside("SciPy's `splu`", timed(partial(strokes.solve_by_splu, *system))[0])


def _guided(folder: Path, megapixels: float) -> Iterator[Row]:
    gray, size = gray_scan(megapixels), f"{megapixels} MP"
    color = resize(data.coffee(), gray.shape)
    layer, reference = strokes.simulated_strokes(color, 120), color[:, ::-1].copy()
    layer *= layer[..., 3:] > 0
    source = saved(folder / "scan.jpg", gray)
    # The value of each option for the API, and for the command.
    options = {
        "strokes": (layer, saved(folder / "strokes.png", layer)),
        "reference": (reference, saved(folder / "reference.jpg", reference)),
        "palette": ("#a33,navy,gold", "#a33,navy,gold"),
        "variants": (3, 3),
    }
    cases = [(method, "strokes") for method in strokes.METHODS]
    cases += [(method, "reference") for method in (*references.CLASSICAL, "builtin")]
    cases += [("builtin", "palette"), ("builtin", "variants")]
    floors = {API: seconds(partial(retint.colorize, gray)), COMMAND: colorize_cold(source)[0]}

    def both(work: str, call: object, *arguments: object) -> Iterator[Row]:
        yield Row(work, API, size, seconds(call, 3)).beside(FLOOR, floors[API])
        yield Row(work, COMMAND, size, *colorize_cold(source, *arguments)).beside(
            FLOOR, floors[COMMAND]
        )

    for method, option in cases:
        value, argument = options[option]
        call = partial(retint.colorize, gray, method=method, **{option: value})
        yield from both(f"`{method}`, {option}", call, "--method", method, f"--{option}", argument)
    doubt = "--uncertainty", folder / "doubt.jpg"
    yield from both("`builtin`, uncertainty", lambda: retint.Session(gray).uncertainty(), *doubt)
