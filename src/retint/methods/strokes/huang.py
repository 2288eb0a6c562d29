"""Huang et al. 2005, "An adaptive edge detection based colorization algorithm".

Levin's averaging with gentler weights, and with edges that color may enter but not cross. The
paper iterates from a triangulation of the strokes. Here the limit is solved for directly, in which
the start survives only in regions that edges cut off from every stroke.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.color.pixels import fitted
from retint.guidance.marks import Marks
from retint.methods.contract import Description, Guidance, Kind, Painter
from retint.methods.strokes.classical import Classical
from retint.methods.strokes.graph import differences, local_variance, normalized, settle, windows

LEVELS_PER_LIGHTNESS = 2.55
# An edge starts among this share of strongest gradients, and at no less than this Sobel response.
EDGE_SHARE, FAINTEST_EDGE = 0.06, 48.0
# It is then followed for as long as it keeps this much of that strength.
FOLLOWED = 0.4
START_CELLS, START_HOLD = 4000, 1e-7


def prepare(lightness: Floats) -> Painter:
    gray = lightness * LEVELS_PER_LIGHTNESS
    plain, edges = weights_of(gray), adaptive_edges(gray)

    def paint(guidance: Guidance) -> Floats:
        barriers = edges.copy()
        barriers[guidance.marks.cells(gray.shape)] = False
        start = triangulated(guidance.marks, fitted(gray.shape, START_CELLS))
        hold = np.full(start.shape[:2], START_HOLD, np.float32)
        return settle(normalized(plain * _passable(barriers, gray)), start, hold, guidance.marks)

    return paint


def weights_of(gray: Floats) -> Floats:
    """1 / (1 + |ΔY| / (σ² + 1)) for each pixel's window (3, 3, H, W), with Y from 0 to 255."""
    distances = differences(gray)
    return np.asarray((distances < 1e6) / (1 + distances / (local_variance(gray) + 1)))


def adaptive_edges(gray: Floats) -> NDArray[np.bool_]:
    """Strong Sobel edges, each extended along its ridge at a lower threshold."""
    smooth = cv2.GaussianBlur(gray, (0, 0), 1)
    dx, dy = (cv2.Sobel(smooth, -1, *order) for order in ((1, 0), (0, 1)))
    strong = max(FAINTEST_EDGE, float(np.quantile(cv2.magnitude(dx, dy)[::3, ::3], 1 - EDGE_SHARE)))
    found = cv2.Canny(
        dx.astype(np.int16), dy.astype(np.int16), FOLLOWED * strong, strong, None, True
    )
    return np.asarray(found > 0)


def triangulated(marks: Marks, shape: tuple[int, int]) -> Floats:
    """Chroma (h, w, 2) that is linear within the Delaunay triangles between the marked cells."""
    from scipy.spatial import Delaunay

    chroma, marked = marks.raster(shape)
    places, colors = np.argwhere(marked), chroma[marked]
    # Corners just outside take their nearest color, so that triangles cover the whole picture.
    corners = np.array([(y, x) for y in (-1, shape[0]) for x in (-1, shape[1])])
    nearest = np.square(corners[:, None] - places).sum(axis=2).argmin(axis=1)
    mesh = Delaunay(np.vstack([places, corners]))
    cells = np.indices(shape).reshape(2, -1).T
    triangles = mesh.find_simplex(cells)
    maps = mesh.transform[triangles]
    shares = np.einsum("nij,nj->ni", maps[:, :2], cells - maps[:, 2])
    shares = np.column_stack([shares, 1 - shares.sum(axis=1)])
    vertices = np.vstack([colors, colors[nearest]])[mesh.simplices[triangles]]
    return np.asarray(np.einsum("nv,nvk->nk", shares, vertices), np.float32).reshape(*shape, 2)


def _passable(edges: NDArray[np.bool_], gray: Floats) -> Floats:
    """Which neighbors (3, 3, H, W) a pixel may take color from, as factors on its weights."""
    around = windows(edges, False)
    passable = np.logical_not(around, order="C")
    # Nor may color slip diagonally between two pixels of an edge.
    passable[::2, ::2] &= ~(around[::2, 1:2] & around[1:2, ::2])
    factors = passable.astype(np.float32)
    # An edge's own pixels join the side that they resemble.
    distances = np.abs(windows(gray, 1e6)[..., edges] - gray[edges])
    factors[..., edges] = (factors[..., edges] + 1e-3) / (1 + distances) ** 3
    return factors


METHOD = Classical(
    Description("huang", "Strokes spread up to detected edges", needs={Kind.MARKS}, year=2005),
    prepare,
)
