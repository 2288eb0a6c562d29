"""`retint colorize`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from retint.errors import InputError, UsageError
from retint.project import is_project


def colorize(
    context: Context,
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT...", readable=False, help="Files, folders or a project."),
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
    strokes: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Colored strokes. For film, FILE@TIME.")
    ] = None,
    hint: Annotated[
        list[str] | None,
        Option(metavar="X,Y,COLOR", help="A color at a pixel; for film, add @TIME. Repeatable."),
    ] = None,
    reference: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A picture or a colored frame. Repeatable.")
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
    start: Annotated[str | None, Option(metavar="TIME", help="Color a film from here.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Color a film up to here.")] = None,
    codec: Annotated[
        str | None, Option(metavar="NAME", help="For film: h264 (the default), ffv1 or prores.")
    ] = None,
    per_frame: Annotated[
        bool, Option("--per-frame", help="Color each frame of a film as a photograph.")
    ] = False,
    compare: Annotated[bool, Option("--compare", help="Also write before and after.")] = False,
    recolor: Annotated[bool, Option("--recolor", help="Replace real color too.")] = False,
    force: Annotated[bool, Option("--force", help="Replace existing outputs.")] = False,
) -> None:
    """Color black-and-white pictures and films."""
    if any(map(is_project, inputs)):
        from retint.cli.replay import replay

        replay(context, inputs, output, codec, force=force)
        return
    from retint.batch.plan import identity, plan
    from retint.batch.run import Batch
    from retint.cli.batch import run_batch
    from retint.guidance.timed import split_time
    from retint.media.formats import output_format
    from retint.media.video_formats import find_codec
    from retint.methods.registry import find_method
    from retint.photo.settings import Settings

    chosen = find_method(method, weights)
    jobs = plan(inputs, output, None if codec is None else find_codec(codec))
    if not jobs:
        raise InputError(f"no pictures were found in {', '.join(map(str, inputs))}")
    steering: dict[str, Any] = {
        "hints": hint,
        "reference": reference,
        "overall": overall,
        "swatches": swatch,
        "palette": palette,
        "prompt": prompt,
        "detector": detector,
        "variants": variants,
        "seed": seed,
        "saturation": saturation,
    }
    timing: dict[str, Any] = {"start": start, "end": end, "codec": codec, "per_frame": per_frame}
    guides = [split_time(guide) for guide in (*(strokes or ()), *(reference or ()))]
    film = for_stills = None
    if any(job.is_film for job in jobs):
        from retint.video.settings import FilmSettings

        film = FilmSettings.parse(chosen, strokes=strokes, **steering, **timing)
    elif for_film := next((name for name, value in timing.items() if value), None):
        raise UsageError(f"--{for_film.replace('_', '-')} is for film, and no input is one")
    if not all(job.is_film for job in jobs):
        if any(guide.time for guide in (*guides, *map(split_time, hint or ()))):
            raise UsageError("guidance with a time (@) is for film, not for pictures")
        if len(strokes or ()) > 1:
            raise UsageError("a picture takes one layer of strokes")
        for_stills = Settings.parse(chosen, strokes=strokes[0] if strokes else None, **steering)
    if uncertainty:
        output_format(uncertainty)
        if film or len(jobs) > 1 or identity(uncertainty) == identity(jobs[0].target):
            raise UsageError("--uncertainty takes one input, a picture, and a file of its own")
    files = [Path(path) for path in (weights, *(guide for _, guide in guides)) if path]
    run_batch(Batch(for_stills, recolor, force, compare, uncertainty, files, film), jobs)
