"""What an audit compares: Retint's methods, other tools' results, and the baselines."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import retint
from retint.audit.data.dataset import as_audited
from retint.audit.data.folders import Folder
from retint.audit.data.sample import lottery, pixel_digest
from retint.audit.names import GRAY_BASELINE, TAN_BASELINE
from retint.audit.scoring.subject import Subject
from retint.color.film import Film, gray_picture
from retint.color.gamut import lab_to_rgb
from retint.color.lab import rgb_to_lab
from retint.color.pixels import Pixels, lightness_of, reduce, resize, same_aspect
from retint.errors import InputError
from retint.media.files import file_digest
from retint.media.read import read_pixels
from retint.methods.contract import Guidance, Kind, Method
from retint.photo.settings import REFERENCE_PIXELS

TAN = (15.0, 16.0)
_PROBE = Path(retint.__file__).parent / "samples" / "astronaut.jpg"
# A result of another shape is a squashed copy, and not a crop, if its lightness agrees this well.
_SAME_VIEW = 0.9


class Colorizer(ABC):
    name: str
    year: int | None = None

    @abstractmethod
    def color(self, subject: Subject) -> Pixels:
        """8-bit RGB of the original's size."""

    @abstractmethod
    def identity(self, picture: str) -> str:
        """Text that changes whenever the result for the picture of that name would."""


class Baseline(Colorizer):
    """Gives every pixel the same chroma."""

    def __init__(self, name: str, chroma: tuple[float, float]) -> None:
        self.name, self._chroma = name, chroma
        levels = lightness_of(np.arange(256, dtype=np.uint8).reshape(-1, 1, 1))
        self._table = lab_to_rgb(np.dstack([levels, np.full((256, 1, 2), chroma)]), np.uint8)

    def color(self, subject: Subject) -> Pixels:
        return np.asarray(cv2.LUT(cv2.cvtColor(subject.gray(), cv2.COLOR_GRAY2RGB), self._table))

    def identity(self, picture: str) -> str:
        return repr(self._chroma)


BASELINES = (Baseline(GRAY_BASELINE, (0, 0)), Baseline(TAN_BASELINE, TAN))


class StoredResults(Colorizer):
    def __init__(self, name: str, folder: Folder) -> None:
        self.name, self.folder = name, folder

    def path(self, picture: str) -> Path:
        if path := self.folder.counterpart(picture):
            return path
        raise InputError("there is no result for it")

    def color(self, subject: Subject) -> Pixels:
        return fitted_result(read_pixels(self.path(subject.name)), subject)

    def identity(self, picture: str) -> str:
        return file_digest(self.path(picture))


def fitted_result(pixels: Pixels, subject: Subject) -> Pixels:
    result = resize(as_audited(pixels), subject.rgb.shape)
    if not same_aspect(pixels.shape, result.shape):
        pair = (resize(p, (32, 32)) for p in (subject.gray(), result[..., 1].copy()))
        if cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED).item() < _SAME_VIEW:  # type: ignore[call-overload]
            raise InputError("the result has another shape, and does not show the same view")
    return result


class RunningMethod(Colorizer):
    """A method. If it needs a reference, it gets another picture of the sample, drawn by lot."""

    def __init__(
        self,
        name: str,
        method: Method,
        digests: Mapping[str, str],
        read: Callable[[str], Pixels],
        seed: int,
    ) -> None:
        self.name, self.method, self.year = name, method, method.description.year
        self._digests, self._read = digests, read
        self._references: dict[str, str] = {}
        if Kind.REFERENCE in method.description.needs:
            if len(digests) < 2:
                raise InputError("it needs a reference, and the sample has no other picture")
            ring = sorted(digests, key=lambda picture: lottery(seed, f"reference {picture}"))
            self._references = dict(zip(ring, ring[1:] + ring[:1], strict=True))
        method.load()
        self._probe = as_audited(reduce(read_pixels(_PROBE), 128 * 128))
        self._identity = " ".join([method.fingerprint(), *self._evidence()])

    @property
    def colors_film(self) -> bool:
        """Whether a clip goes through Retint's film coloring, and not frame by frame."""
        gray = gray_picture(self._probe, Film.CIELAB)
        return not self._references and self.method.as_published(gray) is None

    def color(self, subject: Subject) -> Pixels:
        other = self._references.get(subject.name)
        return self._color(subject, None if other is None else self._read(other))

    def identity(self, picture: str) -> str:
        return f"{self._identity} {self._digests.get(self._references.get(picture, ''))}"

    def _color(self, subject: Subject, reference: Pixels | None) -> Pixels:
        if (published := self.method.as_published(subject.gray())) is not None:
            return fitted_result(published, subject)
        given = () if reference is None else (rgb_to_lab(reduce(reference, REFERENCE_PIXELS)),)
        canvas = subject.canvas(self.method)
        return canvas.compose(canvas.chroma(Guidance(references=given)))

    def _evidence(self) -> list[str]:
        """A plugin may change and keep its fingerprint, so its code and one result count too."""
        evidence = []
        with suppress(TypeError, OSError):
            evidence.append(file_digest(Path(inspect.getfile(type(self.method)))))
        probe = self._probe
        with suppress(Exception):  # The pictures themselves will show the fault.
            subject = Subject("", partial(np.copy, probe), Film.CIELAB)
            evidence.append(pixel_digest(self._color(subject, probe if self._references else None)))
        return evidence
