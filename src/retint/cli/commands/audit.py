"""`retint audit`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from retint.cli.commands.analyze import Bayes, Figures, Formula, Plot, tell
from retint.cli.console import complain, progress, resumable, say
from retint.cli.options import Device, Scheduler
from retint.errors import UsageError

FAILURES_SHOWN = 10


@resumable()
def audit(
    data: Annotated[
        Path, Argument(metavar="DATA", help="A folder of color pictures or clips, or `fairface`.")
    ],
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            metavar="DIR",
            help="The audit's folder. Needed, except with --export-gray.",
        ),
    ] = None,
    labels: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A table of files and groups. Repeatable.")
    ] = None,
    group: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A label to group by. [default: all]")
    ] = None,
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="A method. Repeatable. [default: builtin]")
    ] = None,
    weights: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="A published model's checkpoint.")
    ] = None,
    results: Annotated[
        list[str] | None, Option(metavar="NAME=DIR", help="Another tool's pictures. Repeatable.")
    ] = None,
    export_gray: Annotated[
        Path | None, Option(metavar="DIR", help="Write the gray inputs, for another tool to color.")
    ] = None,
    per_group: Annotated[
        int | None, Option(metavar="N", help="Pictures from each cell of labels. [default: all]")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Decides every random choice.")] = 0,
    film: Annotated[
        str, Option(metavar="NAME", help="cielab, luma, orthochromatic or blue-sensitive.")
    ] = "cielab",
    metric: Annotated[
        list[str] | None,
        Option("--metric", "--metrics", metavar="NAME", help="Add pyiqa:NAME, study or study-all."),
    ] = None,
    masks: Annotated[Path | None, Option(metavar="DIR", help="Your own skin masks.")] = None,
    formula: Formula = None,
    bayes: Bayes = False,
    plot: Plot = None,
    figures: Figures = None,
    device: Device = None,
    scheduler: Scheduler = None,
) -> None:
    """Measure how fairly colorizers treat skin. The same command resumes a run."""
    import retint.audit

    if output is None and (export_gray is None or method or results):
        raise UsageError("give the audit's folder with -o")
    if output is None and (device or scheduler):
        raise UsageError("--device and --scheduler are for scoring; give its folder with -o")
    checkpoints, folders = (
        _named(weights, "--weights NAME=FILE"),
        _named(results, "--results NAME=DIR"),
    )
    with progress() as show:
        if export_gray:
            table = retint.audit.export_gray(
                data,
                export_gray,
                labels=labels or (),
                groups=group or (),
                per_group=per_group,
                seed=seed,
                film=film,
                progress=show,
            )
            fates = ", ".join(f"{n:,} {fate}" for fate, n in table["Status"].value_counts().items())
            say(f"Wrote the sample's gray pictures to {export_gray} ({fates}).")
        if output is None:
            return
        result = retint.audit.audit(
            data,
            output,
            labels=labels or (),
            groups=group or (),
            methods=method or (),
            weights=checkpoints,
            results=folders,
            per_group=per_group,
            seed=seed,
            film=film,
            metrics=[name.strip() for names in metric or () for name in names.split(",")],
            masks=masks,
            formula=formula,
            bayes=bayes,
            plot=plot or (),
            figures=figures,
            device=device,
            scheduler=scheduler,
            progress=show,
        )
    tell(result, output)
    for picture, step, cause in result.failures.to_numpy()[:FAILURES_SHOWN]:
        complain(f"error: {picture} ({step}): {cause}")
    if len(result.failures):
        complain(f"{len(result.failures):,} failed; {output / 'failures.csv'} lists them")
        raise typer.Exit(1)


def _named(pairs: list[str] | None, form: str) -> dict[str, Path]:
    named = {}
    for pair in pairs or ():
        name, _, path = pair.partition("=")
        if not (name and path) or name in named:
            raise UsageError(f"write {form}, with a different name each time, not {pair!r}")
        # A shell leaves a tilde after the equals sign as it is.
        named[name] = Path(path).expanduser()
    return named
