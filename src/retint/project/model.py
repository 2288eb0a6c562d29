"""What a project holds, and its JSON. Places are pixels of the upright picture."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from retint.errors import InputError
from retint.guidance.colors import RGB, hex_of
from retint.lineart.options import FILLS, METHODS, Options
from retint.methods.registry import DEFAULT
from retint.photo.settings import MOST_SATURATION
from retint.project.fields import color, flag, listed, number, one_of, record, text, whole

FORMAT, VERSION = "retint-project", 1
MODES = ("photo", "drawing", "clip")
MOST_ITEMS, MOST_MARKS, MOST_REFERENCES = 5000, 10_000, 16
DIGEST = "[0-9a-f]{64}"


@dataclass(frozen=True)
class Point:
    """A hint if it has a color, and otherwise a place to sample. `time` is for clips."""

    x: float
    y: float
    color: RGB | None = None
    time: float | None = None


@dataclass(frozen=True)
class Stroke:
    """`path` is x, y, x, y and so on. Without a color, it erases the strokes before it."""

    path: tuple[float, ...]
    width: float
    color: RGB | None = None
    time: float | None = None

    def __post_init__(self) -> None:
        if not self.path or len(self.path) % 2:
            raise InputError("a stroke's path must be pairs of x and y")


@dataclass(frozen=True)
class Attachment:
    """`file` is the SHA-256 of the content. `name` is only ever shown, or used to name results."""

    name: str
    file: str


@dataclass(frozen=True)
class Edit:
    """All the choices for one item. A drawing uses only `hints`, `strokes` and `flat`."""

    method: str = DEFAULT
    hints: tuple[Point, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    references: tuple[Attachment, ...] = ()
    overall: bool = False
    palette: tuple[RGB, ...] = ()
    prompt: str = ""
    variant: int = 0
    seed: int = 0
    saturation: float = 1.0
    recolor: bool = False
    samples: tuple[Point, ...] = ()
    flat: Options = Options()  # noqa: RUF009 (frozen)

    def at(self, time: float | None) -> Edit:
        """With only the marks of the frame at `time`."""
        return replace(
            self,
            hints=tuple(hint for hint in self.hints if hint.time == time),
            strokes=tuple(stroke for stroke in self.strokes if stroke.time == time),
            samples=tuple(sample for sample in self.samples if sample.time == time),
        )


@dataclass(frozen=True)
class Item(Attachment):
    """One photo, drawing or clip. `page` counts from 0."""

    mode: str = MODES[0]
    page: int = 0
    edit: Edit = Edit()

    def __post_init__(self) -> None:
        marks: list[Point | Stroke] = [*self.edit.hints, *self.edit.strokes]
        if any((mark.time is None) == (self.mode == "clip") for mark in marks):
            raise InputError(
                f"{self.name}: hints and strokes have a time in a clip, and only there"
            )


def files_of(items: Iterable[Item]) -> Iterator[Attachment]:
    for item in items:
        yield item
        yield from item.edit.references


def _digest(given: Any, place: str) -> str:
    if not re.fullmatch(DIGEST, text(given, place)):
        raise InputError(f"{place} must be a SHA-256 hash")
    return str(given)


_place, _time = number(-1e7, 1e7), number(0, 1e7)
_stroke = record(
    Stroke,
    "path",
    "width",
    path=listed(_place, 200_000),
    width=number(0, 1e7),
    color=color,
    time=_time,
)
_edit = record(
    Edit,
    method=text,
    hints=listed(
        record(Point, "x", "y", "color", x=_place, y=_place, color=color, time=_time), MOST_MARKS
    ),
    strokes=listed(_stroke, MOST_MARKS),
    references=listed(record(Attachment, "name", "file", name=text, file=_digest), MOST_REFERENCES),
    overall=flag,
    palette=listed(color, 64),
    prompt=text,
    variant=whole(1000),
    seed=whole(2**32),
    saturation=number(0, MOST_SATURATION),
    recolor=flag,
    samples=listed(record(Point, "x", "y", x=_place, y=_place, time=_time), 1000),
    flat=record(Options, method=one_of(METHODS), hard=flag, fill=one_of(FILLS), gap=number(0, 1e5)),
)
read_item = record(
    Item, "name", "file", name=text, file=_digest, mode=one_of(MODES), page=whole(10**6), edit=_edit
)
read_items = listed(read_item, MOST_ITEMS)


def from_json(document: Any) -> tuple[Item, ...]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("not a Retint project")
    if whole(10**6)(document.get("version"), "version") > VERSION:
        raise InputError("the project is from a later Retint; update Retint to open it")
    return read_items(document.get("items"), "items")


def to_json(items: Iterable[Item]) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION, "items": plain(tuple(items))}


def plain(value: Any, name: str = "") -> Any:
    """Any part of a project as JSON values, in which colors are hex."""
    if is_dataclass(value):
        pairs = ((field.name, getattr(value, field.name)) for field in fields(value))
        return {name: plain(part, name) for name, part in pairs if part is not None}
    if name == "color":
        return hex_of(value)
    if name != "path" and isinstance(value, tuple):
        return [plain(part, "color" if name == "palette" else "") for part in value]
    return value
