"""Yatziv and Sapiro 2006, "Fast image and video colorization using chrominance blending".

A pixel blends the stroke colors that it can reach with the least change of lightness on the way.
"""

from retint.color.lab import Floats
from retint.methods.contract import Description, Guidance, Kind, Painter
from retint.methods.strokes.classical import Classical
from retint.methods.strokes.clusters import color_labels

# Stroke colors nearer than this, in ab units, are one color.
SAME_COLOR = 3.0


def prepare(lightness: Floats) -> Painter:
    from retint.methods.strokes.geodesic import blend, distances_from
    from retint.methods.strokes.lanes import DISTANCE_LANES

    def paint(guidance: Guidance) -> Floats:
        chroma, marked = guidance.marks.raster(lightness.shape)
        rows, columns = marked.nonzero()
        labels, colors = color_labels(chroma[rows, columns], DISTANCE_LANES, SAME_COLOR)
        return blend(distances_from(lightness, (rows, columns), labels), colors)

    return paint


METHOD = Classical(
    Description(
        "yatziv", "The nearest strokes blended by geodesic distance", needs={Kind.MARKS}, year=2006
    ),
    prepare,
)
