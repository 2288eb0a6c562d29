"""Levin, Lischinski and Weiss 2004, "Colorization using optimization".

Each unmarked pixel's chroma is the mean of its neighbors', weighted by likeness of lightness.
"""

from retint.color.lab import Floats
from retint.methods.contract import Description, Kind, Painter
from retint.methods.strokes.classical import Classical
from retint.methods.strokes.graph import affinities, spread


def prepare(lightness: Floats) -> Painter:
    weights = affinities(lightness)
    return lambda guidance: spread(weights, *guidance.marks.raster(lightness.shape))


METHOD = Classical(
    Description(
        "levin", "Strokes spread between neighbors of like lightness", needs={Kind.MARKS}, year=2004
    ),
    prepare,
)
