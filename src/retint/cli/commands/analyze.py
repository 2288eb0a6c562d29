"""`retint analyze`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from retint.cli.console import progress, say

if TYPE_CHECKING:
    from retint.audit import Audit

Formula = Annotated[
    str | None,
    Option(metavar="TEXT", help='Such as "Race*Model". [default: all that the sample supports]'),
]
Bayes = Annotated[bool, Option("--bayes", help="Also sample the multivariate model's posterior.")]
Plot = Annotated[list[str] | None, Option(metavar="METRIC", help="A metric to draw. Repeatable.")]
Figures = Annotated[
    str | None, Option(metavar="FORMAT", help="Also save the figures: svg, png or pdf.")
]


def analyze(
    scores: Annotated[
        list[Path], Argument(metavar="SCORES", help="An audit's folder, or tables of scores.")
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The report's folder.")],
    formula: Formula = None,
    baseline: Annotated[
        list[str] | None, Option(metavar="NAME", help="A model to keep out of the tests.")
    ] = None,
    bayes: Bayes = False,
    seed: Annotated[int, Option(metavar="N", help="Decides the posterior draws.")] = 0,
    plot: Plot = None,
    figures: Figures = None,
) -> None:
    """Run an audit's statistics on a table of scores."""
    import retint.audit

    with progress() as show:
        result = retint.audit.analyze(
            scores,
            output,
            formula=formula,
            baselines=baseline or (),
            bayes=bayes,
            seed=seed,
            plot=plot or (),
            figures=figures,
            progress=show,
        )
    tell(result, output)


def tell(result: Audit, output: Path) -> None:
    """Print the notes, and each method's findings with its skin table in Markdown."""
    from retint.audit.outputs import REPORT
    from retint.audit.report import tables

    for note in result.notes:
        say(note)
    for method in dict.fromkeys(finding.method for finding in result.findings):
        skin = tables.skin_by_group(result, method, tables.main_factors(result))
        findings = [f"- {finding.text}" for finding in result.findings if finding.method == method]
        for line in ["", *findings, *(["", *tables.as_markdown(skin)] if len(skin) else [])]:
            say(line)
    say("")
    if result.posterior:
        say(f"The posterior's largest R-hat is {result.posterior.r_hat:.4f}.")
    say(f"Report: {output / REPORT}")
