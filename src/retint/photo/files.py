"""Colors one picture file into all the files asked of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retint.color.pixels import Pixels, as_rgb
from retint.media.read import StillFile
from retint.media.write import write_still
from retint.media.xmp import Provenance
from retint.photo.canvas import Canvas
from retint.photo.settings import Settings


@dataclass(frozen=True)
class PageTargets:
    """Where one page goes: a result for each variant, and what was asked beside them."""

    page: int
    results: tuple[Path, ...]
    comparison: Path | None = None
    uncertainty: Path | None = None

    def __iter__(self) -> Iterator[Path]:
        yield from self.results
        yield from filter(None, (self.comparison, self.uncertainty))


def page_targets(
    target: Path, page: int, variants: int, *, compare: bool, uncertainty: Path | None
) -> PageTargets:
    """The first page's first variant takes `target`; all other names derive from it."""
    paged = f"-page{page + 1}" if page else ""

    def named(path: Path, ending: str = "") -> Path:
        return path.with_name(path.stem + paged + ending + path.suffix)

    others = (named(target, f"-variant{number}") for number in range(2, variants + 1))
    return PageTargets(
        page,
        (named(target), *others),
        named(target, "-compare") if compare else None,
        uncertainty and named(uncertainty),
    )


def colorize_page(
    file: StillFile,
    targets: PageTargets,
    settings: Settings,
    provenance: Provenance,
    *,
    recolor: bool,
) -> None:
    """Write one page's files. Raises `AlreadyColorError` before writing any."""
    still = file.read(targets.page)
    canvas = Canvas(still.pixels, settings.method, recolor=recolor)
    guidance = settings.guidance(still.pixels)
    if targets.uncertainty:
        tint = canvas.uncertainty_tint(guidance)
        write_still(targets.uncertainty, canvas.compose(tint), still.metadata, provenance)
    for target, chroma in zip(targets.results, canvas.variants(settings, guidance), strict=True):
        comparison = targets.comparison if target == targets.results[0] else None
        result = canvas.compose(chroma, last=target == targets.results[-1] and not comparison)
        write_still(target, result, still.metadata, provenance)
        if comparison:
            write_still(comparison, side_by_side(still.pixels, result), still.metadata, provenance)


def side_by_side(source: Pixels, result: Pixels) -> Pixels:
    both = np.concatenate([result, result], axis=1)
    both[:, : source.shape[1], :3] = as_rgb(source)
    return both
