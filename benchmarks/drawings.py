"""Generated drawings and screentones whose regions are known."""

import colorsys
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import Voronoi

from benchmarks.measure import saved
from retint.lineart.flats import Flats

# Widths and heights, up to A4 at 600 dpi.
PAGES = (680, 510), (2160, 1620), (4961, 7016)
WIDEST_GAP = 0.02
_PLAN_WIDTH = 600


@dataclass(frozen=True)
class Sample:
    """`truth` indexes `colors`, whose first is the white of bare paper. `strokes` are RGBA."""

    drawing: np.ndarray
    strokes: np.ndarray
    truth: np.ndarray
    colors: np.ndarray

    def save(self, folder: Path) -> tuple[Path, Path]:
        return saved(folder / "drawing.png", self.drawing), saved(
            folder / "strokes.png", self.strokes
        )

    def share_right(self, flats: Flats | np.ndarray) -> float:
        """The share of all pixels, under the lines too, that have their region's color."""
        if isinstance(flats, Flats):
            flats = np.vstack([self.colors[:1], flats.colors])[flats.labels]
        return float((flats == self.colors[self.truth]).all(axis=2).mean())


def line_drawing(
    seed, width=800, height=600, *, kind="mosaic", count=20, pencil=False, tidy=False
) -> Sample:
    """A `mosaic` fills the page; `figures` overlap on a background that has no stroke.

    Unless it is `tidy`, there are two gaps a region, of 1% to 2% of the width, and a quarter of
    each stroke lies outside its region.
    """
    random = np.random.default_rng(seed)
    shapes = (_mosaic if kind == "mosaic" else _figures)(random, height / width, count)
    drawing = np.full((height, width), 255, np.uint8)
    thickness = max(1, round(width * random.uniform(0.001, 0.004)))
    for shape in shapes:
        if kind == "figures":
            cv2.fillPoly(drawing, [_fixed(shape, width)], 255, shift=4)
        cv2.polylines(drawing, [_fixed(shape, width)], True, 0, thickness, cv2.LINE_AA, 4)
    plan = _regions(shapes, _PLAN_WIDTH, round(_PLAN_WIDTH * height / width))
    outline = np.argwhere(plan[:-1, :-1] != plan[1:, 1:])[:, ::-1] + 1
    for point in random.choice(outline, 0 if tidy else 2 * count) / _PLAN_WIDTH:
        radius = round(16 * width * WIDEST_GAP * random.uniform(0.5, 1) / 2)
        cv2.circle(drawing, _fixed(point, width), radius, 255, -1, cv2.LINE_AA, 4)
    if pencil:
        pressure = cv2.resize(random.uniform(0.2, 0.6, (12, 12)), (width, height))
        graphite = cv2.GaussianBlur(255.0 - drawing, (0, 0), 0.7) * pressure
        graphite *= random.uniform(0.5, 1.5, drawing.shape)
        paper = np.linspace(245, 215, width) + random.normal(0, 3, drawing.shape)
        drawing = (paper - graphite).clip(0, 255).astype(np.uint8)
    colors = _colors(count)
    strokes = _strokes(random, plan, colors, width, height, outside=0 if tidy else 0.25)
    return Sample(drawing, strokes, _regions(shapes, width, height), colors)


def screentones(seed, width=800, height=600, *, count=6, pitch=1.0, outside=0.0) -> Sample:
    """Up to eight areas of dots, hatching and bare paper, with no outline between them."""
    random = np.random.default_rng(seed)
    shapes = _mosaic(random, height / width, count)
    truth = _regions(shapes, width, height)
    drawing = np.full((height, width), 255, np.uint8)
    # Directions of lines, or of a lattice of dots, in degrees; the period; the share inked.
    tones = [([45, 135], 5, 0.3), ([45, 135], 9, 0.3), ([0, 90], 7, 0.5), ([0], 6, 0.3)]
    tones += [([90], 6, 0.3), ([60], 8, 0.3), ([135], 4, 0.4), ([], 0, 0)]
    for region, choice in enumerate(random.permutation(len(tones))[:count], 1):
        angles, period, inked = tones[choice]
        y, x = np.nonzero(truth == region)
        if angles:
            turns = np.radians(angles) + random.uniform(-0.1, 0.1)
            rate = 2 * np.pi / (period * pitch * random.uniform(0.9, 1.1))
            wave = sum(np.cos(rate * (x * np.cos(turn) + y * np.sin(turn))) for turn in turns)
            edge = (np.quantile(wave, 1 - inked) - wave) / rate
            drawing[y, x] = 255 * (edge + 0.5).clip(0, 1)
    plan = _regions(shapes, _PLAN_WIDTH, round(_PLAN_WIDTH * height / width))
    colors = _colors(count)
    return Sample(drawing, _strokes(random, plan, colors, width, height, outside), truth, colors)


def _mosaic(random, aspect, count):
    """Voronoi cells with wavy sides, in units of the page's width."""
    sites = random.random((1, 2)) * (1, aspect)
    while len(sites) < count:
        tries = random.random((4, 2)) * (1, aspect)
        farthest = np.linalg.norm(tries[:, None] - sites, axis=2).min(axis=1).argmax()
        sites = np.vstack([sites, tries[farthest]])
    cells = Voronoi(np.vstack([sites, [[-4, -4], [5, -4], [-4, 5], [5, 5]]]))
    phase, shapes = random.uniform(0, 7, 2), []
    for region in cells.point_region[:count]:
        corners = cells.vertices[cells.regions[region]]
        sides = np.linspace(corners, np.roll(corners, -1, axis=0), 400, axis=1).reshape(-1, 2)
        shapes.append(sides + 0.02 * np.sin(17 * sides[:, ::-1] + phase))
    return shapes


def _figures(random, aspect, count):
    """Lobed shapes, later ones in front, some cut off by the page's edge."""
    turn, shapes = np.linspace(0, 2 * np.pi, 360), []
    for size in np.sort(random.uniform(0.2, 0.55, count))[::-1] * np.sqrt(aspect / count):
        lobes = sum(
            random.uniform(0, 0.15) * np.sin(k * turn + random.uniform(0, 7)) for k in (2, 3, 5)
        )
        rim = (size * (1 + lobes))[:, None] * np.stack([np.cos(turn), np.sin(turn)], axis=1)
        shapes.append(random.uniform(0.1, 0.9, 2) * (1, aspect) + rim)
    return shapes


def _regions(shapes, width, height):
    regions = np.zeros((height, width), np.uint8)
    for number, shape in enumerate(shapes, 1):
        cv2.fillPoly(regions, [_fixed(shape, width)], number, shift=4)
    return regions


def _strokes(random, plan, colors, width, height, outside):
    """A straight stroke in each visible piece, with the share `outside` beyond its outline."""
    layer = np.zeros((height, width, 4), np.uint8)
    for region in range(1, len(colors)):
        count, pieces = cv2.connectedComponents((plan == region).view(np.uint8), connectivity=4)
        for piece in range(1, count):
            inside = np.pad(pieces == piece, 1)
            room = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
            if room.max() < 3:
                continue
            start = random.choice(np.argwhere(room > 0.7 * room.max()))[::-1]
            # A few directions are tried, for one whose end is on the page.
            for turn in random.uniform(0, 2 * np.pi, 20):
                ray = start + np.arange(2 * max(plan.shape))[:, None] * [np.cos(turn), np.sin(turn)]
                x, y = (ray.round().astype(int) + 1).clip(0, np.flip(inside.shape) - 1).T
                edge = inside[y, x].argmin()
                end = ray[round(edge / (1 - outside) if outside else 0.7 * edge)]
                if (end > 0).all() and (end < np.flip(plan.shape) - 1).all():
                    break
            thickness = max(1, round(min(0.012, room.max() / _PLAN_WIDTH / 2) * width))
            ends = (_fixed(point / _PLAN_WIDTH, width) for point in (start, end))
            cv2.line(layer, *ends, (*colors[region].tolist(), 255), thickness, shift=4)
    return layer


def _colors(count):
    hues = [
        colorsys.hsv_to_rgb(k * 0.382 % 1, 0.3 + k % 3 * 0.15, 0.95 - k % 4 * 0.06)
        for k in range(count)
    ]
    return (np.array([(1, 1, 1), *hues]) * 255).round().astype(np.uint8)


def _fixed(points, width):
    """Pixels with four bits of fraction, as OpenCV draws them."""
    return (points * width * 16).round().astype(np.int32)
