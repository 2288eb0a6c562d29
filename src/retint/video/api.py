"""Coloring film from Python."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Unpack

from retint.color.pixels import Pixels
from retint.errors import AlreadyColorError, InputError, describe
from retint.guidance.timed import At
from retint.jobs.runner import Runner
from retint.media.video_formats import check_output, choose_codec, default_suffix
from retint.media.video_mux import recorded_recipe
from retint.media.video_read import Film
from retint.media.video_time import parse_time
from retint.methods.device import on_device
from retint.methods.registry import DEFAULT, MethodLike, find_method
from retint.parallel import Progress
from retint.video.run import Report, Run, provenance_of, targets_of
from retint.video.settings import FilmSettings, FilmSteering
from retint.video.survey import survey
from retint.video.watch import CancelledError, Watch
from retint.video.workspace import Workspace

__all__ = ["At", "CancelledError", "Report", "Shot", "colorize_video", "list_shots", "read_frame"]

File = str | os.PathLike[str]


class Shot(NamedTuple):
    """From `start` up to `end` seconds. `frames` are counted from the film's first."""

    start: float
    end: float
    frames: range


def colorize_video(
    source: File,
    output: File | None = None,
    *,
    method: MethodLike = DEFAULT,
    weights: File | None = None,
    device: str | None = None,
    recolor: bool = False,
    compare: bool = False,
    force: bool = False,
    progress: Progress | None = None,
    cancel: Callable[[], bool] | None = None,
    **steering: Unpack[FilmSteering],
) -> Report:
    """Color a black-and-white film. If it is stopped, the same call goes on from there.

    Args:
        source: A video file.
        output: A `.mkv`, `.mp4`, `.m4v` or `.mov` file; by default `NAME-color` beside the source.
        method: A name from `retint methods`, a training run's folder, or an ONNX file.
        weights: A published model's checkpoint, in place of the download.
        device: `"cpu"`, the default, or `"cuda"`.
        recolor: Accept color footage, and replace its color.
        compare: Also write `OUTPUT-compare`, with the original beside the result.
        force: Replace an existing output. Without it, a current one is left as it is.
        progress: Called on this thread with the stage, how much is done, and the total.
        cancel: Called often, on any thread. If it returns true, `CancelledError` is raised.
        reference: Color pictures and hand-colored frames; `At(time, picture)` names the frame.
        strokes: Layers of strokes, each as `At(time, layer)` or else for the first frame.
        hints: Points as `At(time, (x, y, color))` or `"X,Y,COLOR@TIME"`.
        start: Color only from this time, in seconds or as `"1:30"`.
        end: Color only up to this time.
        per_frame: Color each frame as a photograph, which flickers and is slow.
        codec: `"h264"`, `"ffv1"` or `"prores"`.

    `overall`, `swatches`, `palette`, `prompt`, `detector` and `saturation` are as for `colorize`.

    Raises:
        RetintError: The film is damaged or has color, or the guidance or the output is wrong.
    """
    with on_device(device):
        settings = FilmSettings.parse(find_method(method, weights), **steering)
    with on_device(device), _named(source):
        film = Film(source)
        suffix = default_suffix(film.path, choose_codec(settings.codec, film.signal.bits))
        target = Path(output or film.path.with_name(f"{film.path.stem}-color{suffix}"))
        check_output(target, settings.codec)
        targets = targets_of(target, compare=compare)
        provenance = provenance_of(film.path, settings, recolor=recolor)
        current = [_is_current(path, film, provenance.recipe, force) for path in targets]
        if all(current):
            Workspace(targets, provenance.recipe).remove()
            return Report(targets)
        run = Run(film, targets, settings, provenance, recolor=recolor)
        return run(Runner(), Watch(progress, cancel))


def list_shots(source: File, *, progress: Progress | None = None) -> list[Shot]:
    """Find the cuts, at little more than the cost of decoding. No model runs."""
    with _named(source):
        film = Film(source)
        found = survey(film, 0, math.inf, [], Watch(progress))
    times = [max(film.seconds(stamp), 0) for stamp in found.stamps.tolist()]
    return [Shot(times[shot.start], times[shot.stop], shot) for shot in found.shots]


def read_frame(source: File, time: float | str = 0) -> Pixels:
    """The frame that shows at `time`, as upright RGB. Hints are measured on this picture."""
    with _named(source):
        film = Film(source)
        return film.picture(film.frame_at(parse_time(time)))


def _is_current(path: Path, film: Film, recipe: str, force: bool) -> bool:
    if not path.exists():
        return False
    if path.is_dir() or path.samefile(film.path):
        raise InputError(f"its output {path} is {'a folder' if path.is_dir() else 'the input'}")
    if not force and recorded_recipe(path) != recipe:
        raise InputError(
            f"{path} exists, and is not from this input, model and settings; force=True replaces it"
        )
    return not force


@contextmanager
def _named(source: File) -> Iterator[None]:
    try:
        yield
    except AlreadyColorError:
        raise
    except (InputError, OSError) as error:
        name = getattr(error, "filename", None) or os.fspath(source)
        raise InputError(f"{name}: {describe(error)}") from error
