"""`retint colorize`."""

import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from retint.cli.console import complain, progress, say
from retint.errors import InputError, UsageError

if TYPE_CHECKING:
    from retint.batch.plan import Job
    from retint.batch.run import Batch


def colorize(
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", readable=False, help="Files and folders.")
    ],
    output: Annotated[
        Path | None,
        Option("-o", "--output", help="A file or a folder. [default: NAME-color.EXT]"),
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help="A method's name, a training run, or an ONNX file.")
    ] = "builtin",
    weights: Annotated[
        Path | None, Option(metavar="FILE", help="A published model's checkpoint.")
    ] = None,
    strokes: Annotated[Path | None, Option(metavar="FILE", help="Colored strokes.")] = None,
    hint: Annotated[
        list[str] | None, Option(metavar="X,Y,COLOR", help="A color at a pixel. Repeatable.")
    ] = None,
    reference: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A picture to take colors from. Repeatable.")
    ] = None,
    overall: Annotated[
        bool, Option("--overall", help="Take only the references' overall colors.")
    ] = False,
    swatch: Annotated[
        list[str] | None,
        Option(metavar="X,Y,W,H:X,Y,W,H", help="A box of the reference, for a box of the picture."),
    ] = None,
    palette: Annotated[
        str | None, Option(metavar="COLORS", help='Colors for the free choices: "#a33,navy".')
    ] = None,
    prompt: Annotated[
        str | None, Option(metavar="TEXT", help='Colors in words: "a red car".')
    ] = None,
    detector: Annotated[
        str | None, Option(metavar="NAME", help="The model that finds what a prompt names.")
    ] = None,
    variants: Annotated[int, Option(metavar="N", help="Write this many colorings.")] = 1,
    seed: Annotated[int, Option(metavar="N", help="Chooses the variants.")] = 0,
    saturation: Annotated[float, Option(metavar="X", help="A factor on the chroma.")] = 1.0,
    uncertainty: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw where the color is a guess.")
    ] = None,
    compare: Annotated[bool, Option("--compare", help="Also write before and after.")] = False,
    recolor: Annotated[bool, Option("--recolor", help="Replace real color too.")] = False,
    force: Annotated[bool, Option("--force", help="Replace existing outputs.")] = False,
) -> None:
    """Color black-and-white pictures."""
    from retint.batch.plan import identity, plan
    from retint.batch.run import Batch
    from retint.media.formats import output_format
    from retint.methods.registry import find_method
    from retint.photo.settings import Settings

    settings = Settings.parse(
        find_method(method, weights),
        strokes=strokes,
        hints=hint,
        reference=reference,
        overall=overall,
        swatches=swatch,
        palette=palette,
        prompt=prompt,
        detector=detector,
        variants=variants,
        seed=seed,
        saturation=saturation,
    )
    jobs = plan(inputs, output)
    if not jobs:
        raise InputError(f"no pictures were found in {', '.join(map(str, inputs))}")
    if uncertainty:
        output_format(uncertainty)
        if len(jobs) > 1 or identity(uncertainty) == identity(jobs[0].target):
            raise UsageError("--uncertainty takes one input, and a file of its own")
    guides = [path for path in (weights, strokes, *(reference or ())) if path]
    _run(Batch(settings, recolor, force, compare, uncertainty, guides), jobs)


def _run(batch: "Batch", jobs: "list[Job]") -> None:
    from retint.batch.run import Status

    started = time.monotonic()
    counts: Counter[Status] = Counter()
    with progress() as show:
        for done, outcomes in enumerate(batch.run(jobs), 1):
            for outcome in outcomes:
                counts[outcome.status] += 1
                if outcome.status is Status.FAILED:
                    complain(f"error: {outcome.subject}: {outcome.cause}")
                elif outcome.status is Status.SKIPPED:
                    say(f"skipped {outcome.subject}: {outcome.cause}")
                elif outcome.written:
                    say(f"{outcome.subject} -> {', '.join(map(str, outcome.written))}")
            show("Coloring", done, len(jobs))
    shown = [status for status in Status if counts[status] or status is Status.COLORED]
    summary = ", ".join(f"{counts[status]} {status}" for status in shown)
    say(f"{summary} ({time.monotonic() - started:.1f} s)")
    if counts[Status.FAILED]:
        raise typer.Exit(1)
