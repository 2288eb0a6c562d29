"""All that the model knows of one picture, from which any guidance is answered quickly."""

from dataclasses import dataclass

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.guidance.marks import NO_MARKS, Marks
from retint.methods.builtin import spread
from retint.methods.builtin.mixture import Mixture
from retint.methods.builtin.observations import observe

# The surprise, in ab units, over which a mark turns from a correction into a choice.
SURPRISING = (8.0, 28.0)
# The log odds over which a cell comes to count as part of a marked thing.
INSIDE = (-2.5, 0.0)
PAIRS_AT_ONCE = 65536


@dataclass(frozen=True, eq=False)
class Scene:
    """Maps with channels last, for a grid of h × w encoder patches.

    `lightness` is the picture as given. `features` (h, w, FEATURES) are the encoder's; `skin`
    (4h, 4w) and `people` (h, w, 3) are the probabilities that the two heads read off them. `mean`
    and `bold` (4h, 4w, 2) are the expected chroma and the automatic result. `descriptors`
    (4h, 4w, C) say which cells share a color; `spread.py` lays them out.
    """

    lightness: Floats
    features: Floats
    skin: Floats
    people: Floats
    mean: Floats
    bold: Floats
    descriptors: Floats
    mixture: Mixture

    def paint(self, marks: Marks = NO_MARKS, automatic: Floats | None = None) -> Floats:
        """Chroma (4h, 4w, 2) that follows `marks`, and is `automatic` where they say nothing."""
        automatic = self.bold if automatic is None else automatic
        if not len(marks):
            return automatic
        light, change, decided = self.follow(marks)
        return self.mean + light + change + (1 - decided) * (automatic - self.mean)

    def follow(self, marks: Marks) -> tuple[Floats, Floats, Floats]:
        """Maps of the change of light, the change of each cell's own chroma, and the share decided.

        A mark near the expected color corrects everything that the model links with it. A mark
        far from it is a choice about one thing, and stays inside that thing.
        """
        chroma, seen, trust = observe(marks, np.concatenate([self.mean, self.descriptors], axis=-1))
        hinted, surprise, trust = seen[:, 2:], chroma - seen[:, :2], trust[:, None]
        cast = spread.light_change(hinted, surprise, trust)
        remainder = surprise - hinted[:, spread.CAST_GAIN] * cast
        choice = _ramp(np.hypot(*surprise.T), *SURPRISING)[:, None]
        values = np.hstack([remainder * (1 - choice), remainder * choice, 1 - choice, choice])
        identity = np.eye(len(trust), dtype=np.float32)
        weights = spread.fit(hinted, values, trust, identity, np.linalg.solve)
        spreads = np.concatenate([spread.regress(b, hinted, weights) for b in self._bands(hinted)])
        maps = spreads.reshape(*self.mean.shape[:2], -1)
        corrected, chosen, confirmed, reached = np.dsplit(maps, [2, 4, 5])
        inside = self.things(marks, hinted)[..., None]
        decided = inside * (confirmed + reached).clip(0, 1)
        # Boldness is a bet on an unknown color. Where a correction tells the color, it is off.
        known = np.maximum((confirmed + inside * reached).clip(0, 1) - decided, 0)
        change = corrected + inside * chosen - known * (self.bold - self.mean)
        return self.descriptors[..., spread.CAST_GAIN] * cast, change, decided

    def things(self, marks: Marks, hinted: Floats) -> Floats:
        """How far each cell (4h, 4w) belongs to a thing under `marks`, which `hinted` describe."""
        odds = np.concatenate([spread.same_thing(hinted, b).max(0) for b in self._bands(hinted)])
        return _touching(_ramp(odds, *INSIDE).reshape(self.mean.shape[:2]), marks)

    def uncertainty(self, marks: Marks = NO_MARKS) -> Floats:
        """The expected error of the chroma (4h, 4w), in ab units."""
        error = resize(self.mixture.deviation(), self.mean.shape)
        return error * (1 - self.follow(marks)[2][..., 0]) if len(marks) else error

    def _bands(self, hinted: Floats) -> list[Floats]:
        """The cells' descriptors, in runs whose pairs with `hinted` fit the processor's cache."""
        cells = self.descriptors.reshape(-1, spread.DESCRIPTOR_CHANNELS)
        return np.array_split(cells, 1 + len(cells) * len(hinted) // PAIRS_AT_ONCE)


def _touching(alike: Floats, marks: Marks) -> Floats:
    """Keep the parts of `alike` that connect with a mark: a like thing further off stays."""
    core = (alike > 0.7).astype(np.uint8)
    marked = marks.cells(core.shape)
    core[marked] = 1
    # Widened first, so that a belt or a branch does not cut a thing in two.
    _, parts = cv2.connectedComponents(cv2.dilate(core, np.ones((3, 3), np.uint8)))
    touched = np.isin(parts, parts[marked]).astype(np.float32)
    return np.asarray(alike * (2 * cv2.GaussianBlur(touched, (0, 0), 2)).clip(0, 1))


def _ramp(values: Floats, low: float, high: float) -> Floats:
    """Rises smoothly from 0 at `low` to 1 at `high`."""
    share = ((values - low) / (high - low)).clip(0, 1)
    return np.asarray(share * share * (3 - 2 * share))
