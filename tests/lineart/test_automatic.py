import numpy as np
import pytest

from benchmarks.drawings import line_drawing
from retint.lineart.api import Drawing
from retint.lineart.automatic import distinct_colors


@pytest.mark.parametrize("seed", range(3))
def test_each_closed_region_gets_one_color_of_its_own(seed):
    sample = line_drawing(seed, count=8)
    # Two gaps may run together.
    labels = Drawing(sample.drawing).fill(gap=32).labels
    found = [np.bincount(labels[sample.truth == region]) for region in range(1, 9)]
    assert len({counts.argmax() for counts in found}) == 8
    assert sum(counts.max() for counts in found) > 0.98 * labels.size


def test_the_surround_stays_paper_and_the_gap_can_be_set(rings):
    drawing = Drawing(rings.drawing)
    assert sorted(drawing.fill().labels[150, [10, 110, 290]]) == [0, 1, 2]
    assert drawing.fill(gap=2).labels[150, [10, 110, 290]].tolist() == [0, 0, 1]


def test_a_narrow_corridor_is_one_region(page):
    for y in (147, 155):
        page.line((0, y), (399, y + 30))
    assert len(np.unique(Drawing(page.drawing).fill().labels)) == 3


def test_thousands_of_colors_all_differ():
    assert len(np.unique(distinct_colors(20_000), axis=0)) == 20_000
