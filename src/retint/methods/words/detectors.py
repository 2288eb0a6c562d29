"""Detectors find named things in a gray picture, as boxes."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from retint.color.lab import Floats, gray_of
from retint.color.pixels import fitted, resize, to_bytes
from retint.errors import UsageError, needs_extra
from retint.guidance.swatches import Box
from retint.methods.cache import cached
from retint.methods.runtime import Network
from retint.methods.words.hub import CONFIG, WEIGHTS, model_file

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
OPEN_DETECTOR = "google/owlvit-base-patch32"
# The least score that counts as found. Open-vocabulary models score on a far lower scale.
LEAST_SCORE = 0.5
LEAST_OPEN_SCORES = {"owlvit": 0.05, "owlv2": 0.1, "grounding-dino": 0.3, "mm-grounding-dino": 0.3}
LEAST_OPEN_SCORES |= {"omdet-turbo": 0.3}
# COCO numbers 91 classes and has examples of 80. Models list the rest, but never find them.
_COCO_SLOTS, _COCO_UNUSED = 91, {0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83}


@dataclass(frozen=True)
class Detection:
    label: str
    score: float
    box: Box


class Detector:
    """Any object detector that Transformers can run. `labels` is empty if it takes any words."""

    def __init__(self, name: str, config: dict[str, Any]) -> None:
        self.name = name
        self.is_open = config["model_type"] in LEAST_OPEN_SCORES
        self.least_score = LEAST_OPEN_SCORES.get(config["model_type"], LEAST_SCORE)
        named = {} if self.is_open else config["id2label"]
        self.labels = {int(number): label.lower() for number, label in named.items()}
        if len(self.labels) == _COCO_SLOTS and self.labels[1] == "person":
            self.labels = {n: label for n, label in self.labels.items() if n not in _COCO_UNUSED}

    def detect(self, lightness: Floats, thing: str) -> list[Detection]:
        """All that it finds. Only an open-vocabulary detector is told the `thing`."""
        from PIL import Image

        found = self._pipeline(
            Image.fromarray(to_bytes(gray_of(lightness))).convert("RGB"),
            threshold=self.least_score,
            **({"candidate_labels": [f"a photo of a {thing}"]} if self.is_open else {}),
        )
        size = lightness.shape[::-1] * 2
        return [
            Detection(
                thing if self.is_open else each["label"].lower(),
                each["score"],
                _box(np.divide([each["box"][k] for k in ("xmin", "ymin", "xmax", "ymax")], size)),
            )
            for each in found
        ]

    @cached_property
    def _pipeline(self) -> Any:
        return _loading().load_pipeline(self.name, self.is_open)


class Detr(Detector):
    """DETR, converted once to ONNX, so that later runs import neither PyTorch nor Transformers."""

    PIXELS = 400_000
    SIDES = 64, 1333

    def detect(self, lightness: Floats, thing: str) -> list[Detection]:
        shape = np.clip(fitted(lightness.shape, self.PIXELS), *self.SIDES).tolist()
        scores, boxes = self._network(gray=gray_of(resize(lightness, shape))[None, None])
        return [
            Detection(
                self.labels[best], float(score), _box([*center - size / 2, *center + size / 2])
            )
            for best, score, (center, size) in zip(
                scores.argmax(axis=1), scores.max(axis=1), boxes.reshape(-1, 2, 2), strict=True
            )
            if score >= self.least_score and best in self.labels
        ]

    @cached_property
    def _network(self) -> Network:
        weights = model_file(self.name, WEIGHTS)
        key = hashlib.sha256(f"{weights.resolve()} {weights.stat().st_mtime_ns}".encode())
        name = f"detr-{key.hexdigest()[:16]}-v1.onnx"
        return Network(cached(name, lambda target: _loading().convert_detr(self.name, target)))


@lru_cache(maxsize=2)
def open_detector(name: str | None) -> Detector:
    """A hub name or a folder. Only the small configuration is fetched until something is sought."""
    name = name or DEFAULT_DETECTOR
    try:
        config = json.loads(model_file(name, CONFIG).read_bytes())
        if not config["architectures"][0].endswith("ObjectDetection"):
            raise UsageError(f"{name} is not an object detector; try {OPEN_DETECTOR}")
        plain_detr = config["architectures"] == ["DetrForObjectDetection"]
        return (Detr if plain_detr else Detector)(name, config)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(f"the config.json of {name} does not describe a detector") from error


def _loading() -> ModuleType:
    """The one module here that needs PyTorch, which coloring without a prompt must never load."""
    with needs_extra("words"):
        return import_module("retint.methods.words.loading")


def _box(sides: Any) -> Box:
    left, top, right, bottom = np.clip(sides, 0, 1).tolist()
    return left, top, right, bottom
