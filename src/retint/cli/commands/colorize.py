"""`retint colorize`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from retint.cli.console import resumable
from retint.cli.options import Device, Scheduler
from retint.project import is_project


@resumable()
def colorize(
    context: Context,
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT", readable=False, help="Files, folders or a project."),
    ],
    output: Annotated[
        str | None,
        Option(
            "-o", "--output", metavar="PATH", help="A file or a folder. [default: NAME-color.EXT]"
        ),
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help="One of `retint methods`, a training run or an ONNX file.")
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
    device: Device = None,
    scheduler: Scheduler = None,
) -> None:
    """Color black-and-white pictures and films."""
    if any(map(is_project, inputs)):
        from retint.cli.replay import replay

        replay(context, inputs, output, codec, force=force, device=device)
        return
    from retint.cli.coloring import Request, color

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
    request = Request(
        method, weights, strokes or [], steering, timing, uncertainty, recolor, force, compare
    )
    color(inputs, output, request, scheduler, device)
