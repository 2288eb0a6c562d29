"""`retint flat`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from retint import __version__
from retint.cli.console import say


def flat(
    drawing: Annotated[
        Path, Argument(metavar="DRAWING", readable=False, help="Line art or a manga page.")
    ],
    strokes: Annotated[
        Path | None,
        Option(metavar="FILE", help="Colored strokes. [default: a color for each closed region]"),
    ] = None,
    output: Annotated[
        str | None,
        Option(
            "-o",
            "--output",
            metavar="PATH",
            help="Layers (.ora, .psd), a picture, or a folder. [default: NAME-flat.png]",
        ),
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help="lazybrush, or manga for screentone and hatching.")
    ] = "lazybrush",
    hard: Annotated[bool, Option("--hard", help="Every painted pixel keeps its color.")] = False,
    fill: Annotated[
        str, Option(metavar="NAME", help="For manga's patterns: preserve, replace or shading.")
    ] = "preserve",
    gap: Annotated[
        float | None, Option(metavar="PIXELS", help="The widest gap that counts as closed.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace an existing output.")] = False,
) -> None:
    """Fill line art and manga with flat colors."""
    from concurrent.futures import ThreadPoolExecutor

    from retint.batch.leftovers import Leftovers
    from retint.batch.outputs import Outputs
    from retint.batch.plan import Job, names_a_file
    from retint.lineart.api import Drawing
    from retint.lineart.flats import check_format, recorded_in
    from retint.lineart.options import Options
    from retint.media.files import digest_of, file_digest
    from retint.media.memory import load

    options = Options(method, hard, fill, gap)
    options.check(has_strokes=strokes is not None)
    target = Path(output or drawing.parent)
    if not (output and names_a_file([drawing], output)):
        target /= f"{drawing.stem}-flat.png"
    check_format(target)
    guides = [strokes] if strokes else []
    recipe = digest_of(__version__, options, *map(file_digest, [drawing, *guides]))
    job = Job(drawing, target, scanned=False)
    if Outputs([job], guides, force=force).are_current(job, [target], recipe, recorded_in):
        say(f"{target} is up to date")
        return
    Leftovers([target]).clear()
    with ThreadPoolExecutor(1) as reader:
        layer = strokes and reader.submit(load, strokes)
        prepared = Drawing(drawing)
    flats = prepared.fill(layer.result().pixels if layer else None, **vars(options))
    del layer
    flats.save(target, recipe=recipe)
    say(f"{drawing} -> {target} ({len(flats.colors)} color{'s' * (len(flats.colors) != 1)})")
