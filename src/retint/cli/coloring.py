"""Turns the options of `retint colorize` into a batch."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from retint.batch.plan import Plan, folded, plan
from retint.batch.run import Batch
from retint.cli.batch import run_batch, tell_missed
from retint.errors import InputError, UsageError
from retint.guidance.timed import split_time
from retint.jobs.choice import open_runner
from retint.media.formats import output_format
from retint.media.video_formats import find_codec
from retint.methods.device import on_device
from retint.methods.registry import find_method
from retint.photo.settings import Settings


@dataclass(frozen=True)
class Request:
    """`steering` has the keywords for any input, and `timing` those that only film takes."""

    method: str
    weights: Path | None
    strokes: list[Path]
    steering: dict[str, Any]
    timing: dict[str, Any]
    uncertainty: Path | None
    recolor: bool
    force: bool
    compare: bool


def color(
    inputs: list[Path],
    output: str | None,
    request: Request,
    scheduler: str | None,
    device: str | None,
) -> None:
    codec = request.timing["codec"]
    jobs = plan(inputs, output, None if codec is None else find_codec(codec))
    if not jobs:
        tell_missed(jobs.missed)
        raise InputError(f"no pictures were found in {', '.join(map(str, inputs))}")
    # With a scheduler, only the workers need the device.
    with on_device(device if scheduler is None else None):
        batch = _batch(request, jobs)
    with open_runner(scheduler, device, inputs, next(iter(jobs)).target) as runner:
        run_batch(partial(replace(batch, runner=runner).run, jobs), len(jobs), jobs.missed)


def _batch(request: Request, jobs: Plan) -> Batch:
    method = find_method(request.method, request.weights)
    strokes, steering, uncertainty = request.strokes, request.steering, request.uncertainty
    guides = [split_time(guide) for guide in (*strokes, *(steering["reference"] or ()))]
    film = settings = None
    if jobs.films:
        from retint.video.settings import FilmSettings

        film = FilmSettings.parse(method, strokes=strokes, **steering, **request.timing)
    elif for_film := next((name for name, value in request.timing.items() if value), None):
        raise UsageError(f"--{for_film.replace('_', '-')} is for film, and no input is one")
    if jobs.stills:
        if any(guide.time for guide in (*guides, *map(split_time, steering["hints"] or ()))):
            raise UsageError("guidance with a time (@) is for film, not for pictures")
        if len(strokes) > 1:
            raise UsageError("a picture takes one layer of strokes")
        settings = Settings.parse(method, strokes=strokes[0] if strokes else None, **steering)
    if uncertainty:
        output_format(uncertainty)
        paths = {folded(os.path.realpath(path)) for path in (uncertainty, next(iter(jobs)).target)}
        if film or len(jobs) > 1 or len(paths) == 1:
            raise UsageError("--uncertainty takes one input, a picture, and a file of its own")
    files = [Path(path) for path in (request.weights, *(guide for _, guide in guides)) if path]
    return Batch(
        settings, request.recolor, request.force, request.compare, uncertainty, files, film
    )
