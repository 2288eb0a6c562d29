"""Sends a front out from each stroke, and settles the seams where fronts halted."""

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.pixels import resize
from retint.lineart.cells import Cells
from retint.lineart.claims import Claims
from retint.lineart.grid import UNKNOWN, Labels, Mask, grown, large_parts, page_size, square
from retint.lineart.lines import FIRM
from retint.lineart.loops import flood
from retint.lineart.manga.front import PLAIN, Fronts, Ground, march
from retint.lineart.manga.patterns import FAINTEST_PATTERN, ORIENTATIONS, Patterns
from retint.lineart.regions import Regions
from retint.lineart.strokes import Strokes

# Shares of the page's size and area.
_SEAM = 0.008
_LEAST_ROOM = 0.003
_NOOK = 0.002
# The least and the most that a front lets the pattern, and the tone, differ from its own.
_HALTS = 0.36, 0.5
_TOLERANCES = 24, 80
_SAMPLES_A_STROKE = 2000


def segment(
    cells: Cells, regions: Regions, patterns: Patterns, strokes: Strokes, claims: Claims
) -> tuple[Labels, Labels]:
    """Each block's label, and the scale of the pattern that was filled there, or `PLAIN`."""
    region = regions.of_cell.take(cells.index)
    fronts = _fronts(patterns, regions, region, strokes, claims.meant)
    page = page_size(region.shape)
    ease = (cells.strength < FIRM) * np.clip(cells.clearance / (_SEAM * page), 0.05, 1)
    ground = Ground(patterns.features, patterns.tones, region, ease.astype(np.float32))
    owner = march(ground, fronts, strokes.at, strokes.stroke)

    scales = fronts.scale[fronts.scale != PLAIN]
    seam = int(max(2, _SEAM * page, 1.5 * patterns.periods[scales].max(initial=0)))
    textured = resize(patterns.level, region.shape) > FAINTEST_PATTERN
    scale_of = np.append(fronts.scale, PLAIN).astype(np.int32)
    by_pattern = grown(scale_of.take(owner) != PLAIN, seam)
    entered = np.bincount(region[owner != UNKNOWN], minlength=len(regions)) > 0
    # Paper that no front entered stays bare. A pattern hides where its own edge is, so there
    # only what lies beyond the seam does.
    in_doubt = textured & (by_pattern | entered[region])
    bare = (regions.room > _LEAST_ROOM * page)[region] & (cells.clearance > 1.5) & ~in_doubt
    unreached = large_parts(~grown(owner != UNKNOWN, seam), _NOOK * owner.size)
    nobody = len(fronts.scale)
    owner[(owner == UNKNOWN) & (bare | unreached)] = nobody
    flood(_seam_relief(patterns, cells, textured & by_pattern, scales), owner, 0)

    label = np.zeros(nobody + 1, np.int32)
    label[strokes.stroke] = strokes.label
    return label.take(owner), scale_of.take(owner)


def _fronts(
    patterns: Patterns, regions: Regions, region: Labels, strokes: Strokes, meant: Mask
) -> Fronts:
    """Medians describe a stroke, so that a part which spills does not count."""
    order = np.argsort(strokes.stroke, kind="stable")
    places = np.split(strokes.at[order], np.cumsum(np.bincount(strokes.stroke))[:-1])
    count, (height, width), grid = len(places), region.shape, patterns.features.shape
    features = np.zeros((count, grid[2]), np.float32)
    scale = np.full(count, PLAIN, np.int32)
    halt, tone, tolerance = np.zeros((3, count), np.float32)
    for stroke, at in enumerate(places):
        y, x = np.divmod(at[:: 1 + len(at) // _SAMPLES_A_STROKE], width)
        samples = patterns.features[y * grid[0] // height, x * grid[1] // width]
        features[stroke] = under = np.median(samples, axis=0)
        # Hatching by hand varies along the stroke, and its front must put up with as much.
        apart, together = (np.linalg.norm(samples + sign * under, axis=1) for sign in (-1, 1))
        halt[stroke] = np.clip(2.5 * np.median(apart / (together + 1e-9)), *_HALTS)
        if under.max() > FAINTEST_PATTERN:
            # Finer scales carry the pattern's harmonics, which can be as strong as it is.
            strong = np.flatnonzero(under > 0.7 * under.max())
            scale[stroke] = strong[-1] // ORIENTATIONS
            tones = patterns.tones[scale[stroke], y, x]
            tone[stroke] = np.median(tones)
            spread = 3 * np.median(abs(tones - tone[stroke]))
            tolerance[stroke] = min(_TOLERANCES[0] + spread, _TOLERANCES[1])

    # Nooks are open to any front that finds a way in; larger regions only to their own strokes.
    nooks = regions.area < _NOOK * region.size
    nooks[region.take(strokes.at[meant])] = False
    allowed = np.tile(nooks, (count, 1))
    allowed[strokes.stroke[meant], region.take(strokes.at[meant])] = True
    return Fronts(features, scale, halt, tone, tolerance, allowed)


def _seam_relief(
    patterns: Patterns, cells: Cells, textured: Mask, scales: Labels
) -> NDArray[np.uint16]:
    """High on outlines, and where the pattern changes fastest."""
    if not len(scales):
        return cells.strength.astype(np.uint16)
    scale = int(np.median(scales))
    samples_a_period = patterns.periods[scale] * len(patterns.level) / len(textured)
    nearby = cv2.dilate(patterns.level, square(4 * samples_a_period)) + FAINTEST_PATTERN
    change = resize(patterns.change * samples_a_period / nearby, textured.shape)
    outlines = 3.0 * patterns.outline_depth(scale)
    relief = np.where(textured, np.maximum(100 * change, outlines), cells.strength)
    return np.asarray(relief, np.uint16)
