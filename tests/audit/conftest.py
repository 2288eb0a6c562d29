"""Small data sets and score tables whose truth is known."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pictures import photo, save

from retint.color.gamut import lab_to_rgb
from retint.methods.contract import Description, Method

SIDE = 48
FACE = np.s_[12:36, 12:36]


def portrait(lightness, chroma, seed):
    """A square of skin on a colorful background."""
    rng = np.random.default_rng(seed)
    top, left = rng.integers(0, 16, 2)
    pixels = photo("astronaut", 64)[top : top + SIDE, left : left + SIDE].copy()
    lab = np.full((24, 24, 3), [lightness, *chroma], float)
    lab[..., 0] += rng.normal(0, 2, (24, 24))
    pixels[FACE] = lab_to_rgb(lab, np.uint8)
    return pixels


@dataclass
class People:
    folder: Path
    masks: Path
    labels: pd.DataFrame
    skin: np.ndarray


@pytest.fixture
def make_people(tmp_path):
    """Writes portraits, their masks, and labels.csv, in which group C has the darkest skin."""

    def make(count=12):
        rng = np.random.default_rng(0)
        skin = np.column_stack([np.linspace(72, 30, count), rng.normal((14, 17), 2, (count, 2))])
        mask = np.zeros((SIDE, SIDE), np.uint8)
        mask[FACE] = 255
        for number, (lightness, *chroma) in enumerate(skin):
            save(tmp_path / "data" / "val" / f"{number}.png", portrait(lightness, chroma, number))
            save(tmp_path / "masks" / "val" / f"{number}.png", mask)
        labels = pd.DataFrame(
            {
                "file": [f"val/{number}.png" for number in range(count)],
                "gender": np.resize(["Female", "Male"], count),
                "race": np.repeat(["A", "B", "C"], count // 3),
            }
        )
        labels.to_csv(tmp_path / "data" / "labels.csv", index=False)
        return People(tmp_path / "data", tmp_path / "masks", labels, skin)

    return make


class Flat(Method):
    """One chroma everywhere. It notes what it is shown, apart from the audit's probe picture."""

    def __init__(self, name="flat", chroma=(10, 20), **facts):
        self.description, self.color = Description(name, "", **facts), chroma
        self.seen = []

    def chroma(self, lightness, guidance):
        if lightness.shape == (SIDE, SIDE):
            self.seen.append((lightness, guidance))
        return np.full((4, 4, 2), self.color, np.float32)


@pytest.fixture
def flat():
    return Flat


@pytest.fixture
def no_pictures(monkeypatch):
    """Skips the report's drawing, which takes most of a small audit's time."""
    monkeypatch.setattr("retint.audit.outputs.render", lambda *_: ("", {}))
    monkeypatch.setattr("retint.audit.scoring.run.add_examples", lambda *_: None)


@pytest.fixture(scope="session")
def simulate():
    """Scores x and y with known covariances between pictures and within them."""

    def make(faces=120, methods=3, seed=0, between=((4, 1), (1, 1)), within=((1, -0.5), (-0.5, 1))):
        rng = np.random.default_rng(seed)
        values = rng.multivariate_normal([10, 0], between, (faces, 1))
        values = values + rng.multivariate_normal([0, 0], within, (faces, methods))
        return pd.DataFrame(
            {
                "File": np.repeat([f"{n}.jpg" for n in range(faces)], methods),
                "Race": np.repeat(rng.choice(["A", "B", "C"], faces, p=[0.5, 0.3, 0.2]), methods),
                "Gender": np.repeat(np.resize(["F", "M"], faces), methods),
                "Model": np.tile([f"m{n}" for n in range(methods)], faces),
                "x": values[..., 0].ravel(),
                "y": values[..., 1].ravel(),
            }
        )

    return make
