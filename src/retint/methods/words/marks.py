"""Turns a prompt into marks for the built-in model."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.lab import (
    XYZ_FROM_RGB,
    Floats,
    encode,
    lightness_to_luminance,
    linearize,
    rgb_to_lab,
)
from retint.color.pixels import resize
from retint.errors import InputError
from retint.guidance.marks import Marks
from retint.methods.builtin.scene import Scene
from retint.methods.words.detectors import Detection, Detector, open_detector
from retint.methods.words.finding import area, labeled, things_for
from retint.methods.words.outline import Thing, outline
from retint.methods.words.prompt import Wish, parse_prompt

# Named colors are as pure as a screen allows; real paint and cloth stop at about this chroma.
MOST_CHROMA = 55.0
# Very dark and very light things can hold almost no color, so theirs is chosen within this range.
LIGHTNESS_RANGE = 30, 75
# How surely a cell must belong to a thing to take its color, and how little to be held as it was.
SURELY_IN, SURELY_OUT = 0.6, 0.3
MOST_MARKS = 120
# A change outside the things of more than this, in ab units, is a spill.
SPILL = 2.0
HOLDING_ROUNDS, HOLDS_PER_ROUND = 4, 60
_NOBODY, _UNSURE = -1, -2
_NEIGHBORS = np.ones((3, 3), np.uint8)


@dataclass
class _Seen:
    """What is known of a scene, kept so that the next prompt or variant is answered at once."""

    detections: dict[tuple[str, str], list[Detection]] = field(default_factory=dict)
    outlines: dict[Thing, Floats] = field(default_factory=dict)


_SEEN: WeakKeyDictionary[Scene, _Seen] = WeakKeyDictionary()


def check_prompt(prompt: str, detector: str | None = None) -> tuple[list[Wish], Detector]:
    """Raise `UsageError` for wrong syntax or colors, offline; then for things it cannot know."""
    wishes = parse_prompt(prompt)
    finder = open_detector(detector)
    return [labeled(wish, finder) for wish in wishes], finder


def prompt_marks(scene: Scene, prompt: str, detector: str | None = None) -> Marks:
    """Marks that color the named things, and hold their surroundings as they were.

    Raises `InputError` if a thing is not in the picture.
    """
    wishes, finder = check_prompt(prompt, detector)
    wanted = [(thing, wish) for wish in wishes for thing in _things(scene, wish, finder)]
    shape = scene.mean.shape[:2]
    lightness = resize(scene.lightness, shape)
    chroma, owners = np.zeros((*shape, 2), np.float32), np.full(shape, _NOBODY)
    # Smaller things lie on larger ones, as a tie does on a person.
    for number, (thing, wish) in enumerate(sorted(wanted, key=lambda pair: -area(pair[0].box))):
        sureness = _outline(scene, thing)
        if not sureness.any():
            raise InputError(f"the {wish.thing} that was found cannot be outlined; use --hint")
        core = _core(sureness)
        owners[sureness > SURELY_OUT * sureness.max()] = _UNSURE
        owners[core] = number
        chroma[core] = _chroma(wish, float(np.median(lightness[core])))
    cells = [np.flatnonzero(owners == number) for number in range(len(wanted))]
    chosen = np.concatenate([_some(each, max(4, MOST_MARKS // len(cells))) for each in cells])
    marks = _marks(chosen, lightness, chroma)
    return _hold_surroundings(scene, marks, owners == _NOBODY)


def _things(scene: Scene, wish: Wish, finder: Detector) -> list[Thing]:
    known = _SEEN.setdefault(scene, _Seen()).detections
    key = finder.name, wish.thing if finder.is_open else ""
    if key not in known:
        known[key] = finder.detect(scene.lightness, wish.thing)
    return things_for(wish, known[key], finder)


def _outline(scene: Scene, thing: Thing) -> Floats:
    known = _SEEN[scene].outlines
    if thing not in known:
        known[thing] = resize(outline(scene.lightness, thing), scene.mean.shape)
    return known[thing]


def _core(sureness: Floats) -> NDArray[np.bool_]:
    """The cells to mark. Those on the rim may be background, unless the thing is mostly rim."""
    core = sureness >= SURELY_IN * sureness.max()
    inner = cv2.erode(core.astype(np.uint8), _NEIGHBORS) > 0
    return np.asarray(inner if inner.sum() > core.sum() / 3 else core)


def _chroma(wish: Wish, lightness: float) -> Floats:
    """The color shaded or tinted to that lightness. Keeping its Lab hue would turn blue violet."""
    color = linearize(np.divide(wish.color, 255))
    own = float(color @ XYZ_FROM_RGB[1])
    wanted = lightness_to_luminance(np.clip([lightness], *LIGHTNESS_RANGE))
    brightest = color / color.max(initial=1e-6) if own else np.ones(3)
    most = float(brightest @ XYZ_FROM_RGB[1])
    if wanted > most:
        shade = brightest + (1 - brightest) * (wanted - most) / (1 - most)
    else:
        shade = brightest * wanted / most
    chroma = rgb_to_lab(encode(shade))[1:]
    return np.asarray(wish.strength * chroma * min(1, MOST_CHROMA / (np.hypot(*chroma) + 1e-6)))


def _hold_surroundings(scene: Scene, marks: Marks, outside: NDArray[np.bool_]) -> Marks:
    """Add marks of the color that was there before, wherever the new colors spill."""
    before = scene.paint()
    lightness = resize(scene.lightness, before.shape)
    for _ in range(HOLDING_ROUNDS):
        spill = outside * np.linalg.norm(scene.paint(marks) - before, axis=-1)
        peaks = np.flatnonzero((spill > SPILL) & (spill == cv2.dilate(spill, _NEIGHBORS)))
        if not len(peaks):
            break
        # The worst places lie along the things' edges, but a faint cast can cover far more.
        worst = peaks[np.argsort(-spill.flat[peaks])[: HOLDS_PER_ROUND // 2]]
        anywhere = _some(np.flatnonzero(spill > SPILL), HOLDS_PER_ROUND // 2)
        marks += _marks(np.union1d(worst, anywhere), lightness, before)
    return marks


def _some(cells: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    return np.random.default_rng(0).permutation(cells)[:count]


def _marks(cells: NDArray[np.intp], lightness: Floats, chroma: Floats) -> Marks:
    rows, columns = np.unravel_index(cells, lightness.shape)
    xy = (np.stack([columns, rows], axis=1) + 0.5) / lightness.shape[::-1]
    return Marks.at(xy, np.dstack([lightness, chroma])[rows, columns])
