"""The routes that show an item: its views, the colors at a place, and its facts.

Each request carries the whole item, so the server holds nothing that two tabs could share.
"""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

import cv2
import numpy as np
from fastapi import APIRouter, Response

from retint.color.gamut import lab_to_rgb
from retint.color.lab import rgb_to_lab
from retint.color.pixels import Pixels, as_rgb, lightness_of, on_white
from retint.errors import InputError
from retint.guidance.colors import hex_of
from retint.guidance.skin import skin_choices
from retint.project.fields import flag, listed, number, one_of, record
from retint.project.model import Edit, Item, Point, read_item
from retint.project.results import in_its_own_words
from retint.shelf import Shelf
from retint.studio.store import Store
from retint.studio.subjects import LAYERS, Box, Photo, Subject, Subjects
from retint.studio.web import Body

LARGEST_VIEW = 10_000_000
PAPER_LIGHTNESS, PAPER_SHARE = 90, 0.6


@dataclass(frozen=True)
class Question:
    """A view has `scale` pixels for each of the picture's, and at most `area` in all.

    A `glance` is for a thumbnail, and pushes no open picture out of memory.
    """

    item: Item
    time: float | None = None
    layer: str = LAYERS[0]
    box: tuple[float, ...] = ()
    scale: float = 1.0
    area: float = LARGEST_VIEW
    glance: bool = False
    places: tuple[Point, ...] = ()

    @property
    def edit(self) -> Edit:
        return self.item.edit.at(self.time)


_place = number(0, 1e7)
read_question = record(
    Question,
    "item",
    item=read_item,
    time=number(0, 1e7),
    layer=one_of(LAYERS),
    box=listed(_place, 4),
    scale=number(1e-6, 1),
    area=number(1, LARGEST_VIEW),
    glance=flag,
    places=listed(record(Point, "x", "y", x=_place, y=_place), 100),
)


def looking_routes(store: Store, subjects: Subjects, closing: Event) -> APIRouter:
    routes, known_shots = APIRouter(), Shelf[list[dict[str, float]]](16)

    @contextmanager
    def asking(body: Any) -> Iterator[tuple[Question, Subject]]:
        asked = read_question(body, "the request")
        store.check_present([asked.item])
        with in_its_own_words(asked.item, store.files):
            subject = subjects.get(asked.item, asked.time, keep=not asked.glance)
            if any(at.x >= subject.whole[2] or at.y >= subject.whole[3] for at in asked.places):
                raise InputError("that place is outside the picture")
            yield asked, subject

    @routes.post("/facts")
    def facts(body: Body) -> dict[str, Any]:
        with asking(body) as (asked, subject):
            height, width = subject.pixels.shape[:2]
            is_clip = asked.item.mode == "clip"
            return {
                "width": width,
                "height": height,
                "bits": 8 * subject.pixels.itemsize,
                "stretch": _stretch(store.files / asked.item.file) if is_clip else 1,
                "looksDrawn": _looks_drawn(subject.pixels),
            }

    @routes.post("/view")
    def view(body: Body) -> Response:
        with asking(body) as (asked, subject):
            box = _within(asked.box, subject.whole)
            scale = min(asked.scale, (asked.area / (box[2] - box[0]) / (box[3] - box[1])) ** 0.5)
            if asked.layer == "before":
                shown = subject.before(box, scale)
            else:
                shown = subject.view(asked.edit, box, scale, doubt=asked.layer == "doubt")
        headers = {"X-Box": json.dumps(shown.box)}
        return Response(_jpeg(shown.pixels), headers=headers, media_type="image/jpeg")

    @routes.post("/colors")
    def colors(body: Body) -> list[dict[str, Any]]:
        with asking(body) as (asked, subject):
            labs = subject.colors_at(asked.edit, asked.places)
        return [
            {
                "color": hex_of(lab_to_rgb(lab, np.uint8).tolist()),
                "lightness": round(float(lab[0])),
                "chroma": round(math.hypot(*lab[1:])),
                "hue": round(math.degrees(math.atan2(lab[2], lab[1]))) % 360,
            }
            for lab in labs
        ]

    @routes.post("/choices")
    def choices(body: Body) -> dict[str, Any]:
        with asking(body) as (asked, subject):
            if not (isinstance(subject, Photo) and asked.places):
                raise InputError("choices are for a place in a photo")
            found = subject.choices(asked.places[0])
        lightness = rgb_to_lab(np.array(found[0].color, np.uint8))[0]
        return {
            "likeliest": [{"color": hex_of(rgb), "probability": odds} for rgb, odds in found],
            "skin": [hex_of(rgb) for rgb in skin_choices(lightness).tolist()],
        }

    @routes.post("/shots")
    def shots(body: Body) -> list[dict[str, float]]:
        item = read_question(body, "the request").item
        with in_its_own_words(item, store.files):
            return known_shots.get(item.file, lambda: _shots(store.files / item.file, closing))

    return routes


def _shots(path: Path, closing: Event) -> list[dict[str, float]]:
    from retint.video.api import CancelledError, list_shots

    def check(*_: object) -> None:
        if closing.is_set():
            raise CancelledError

    found = list_shots(path, progress=check)
    return [{"start": shot.start, "end": shot.end, "frames": len(shot.frames)} for shot in found]


def _looks_drawn(pixels: Pixels) -> bool:
    """Mostly bare paper. The page only suggests line art for it, since a photo may be so too."""
    step = 1 + min(pixels.shape[:2]) // 100
    sample = on_white(np.ascontiguousarray(pixels[::step, ::step]))
    return bool(np.mean(lightness_of(sample) > PAPER_LIGHTNESS) > PAPER_SHARE)


def _stretch(path: Path) -> float:
    """How much wider than tall a player shows the upright frame's pixels."""
    from retint.media.video_read import Film

    film = Film(path)
    return float(film.pixel_aspect ** (-1 if film.sideways else 1))


def _within(box: tuple[float, ...], whole: Box) -> Box:
    if not box:
        return whole
    if len(box) < 4 or not (box[0] < min(box[2], whole[2]) and box[1] < min(box[3], whole[3])):
        raise InputError("that box is outside the picture")
    right, bottom = (min(math.ceil(box[side]), whole[side]) for side in (2, 3))
    return int(box[0]), int(box[1]), right, bottom


def _jpeg(pixels: Pixels) -> bytes:
    """Color at full resolution, since flats have hard edges."""
    full_color = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
    stored = pixels if pixels.shape[2] == 1 else cv2.cvtColor(as_rgb(pixels), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, 92, *full_color])[1].tobytes()
