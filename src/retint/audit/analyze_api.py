"""Analyzing scores from Python."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from retint.audit.analysis import Audit, run_analysis
from retint.audit.data.score_tables import read_scores
from retint.audit.outputs import ANALYSIS_FILES, OutputFolder
from retint.audit.report.page import FIGURE_FORMATS, plotted_metrics
from retint.blas import one_blas_thread
from retint.errors import UsageError
from retint.parallel import Progress, silent

type File = str | os.PathLike[str]


def analyze(
    scores: File | pd.DataFrame | Sequence[File],
    output: File | None = None,
    *,
    formula: str | None = None,
    baselines: Sequence[str] = (),
    bayes: bool = False,
    seed: int = 0,
    plot: Sequence[str] = (),
    figures: str | None = None,
    progress: Progress = silent,
) -> Audit:
    """Run the statistics on a table of scores.

    Args:
        scores: An audit's folder, or wide or long tables as files, a folder or a DataFrame.
        output: The folder for the tables and the report. Without it, nothing is written.
        formula: The fixed effects, such as `"Race*Model"`; by default, all the sample supports.
        baselines: Models to show for scale, and keep out of the tests.
        bayes: Also sample the multivariate model's posterior.
        seed: Decides the posterior draws.
        plot: The metrics to draw; by default, the two that lead the findings.
        figures: Also save each figure as a file: `"svg"`, `"png"` or `"pdf"`.
        progress: Called with the stage, how much is done, and the total.

    Raises:
        RetintError: The scores cannot be read, or the sample cannot support the formula.
    """
    check_options(seed, figures)
    folder = None if output is None else OutputFolder(Path(output))
    if folder:
        folder.check(ANALYSIS_FILES)
    table = read_scores([scores] if isinstance(scores, pd.DataFrame) else paths(scores))
    if unknown := [
        name for name in listed(baselines) if name not in table.methods + table.baselines
    ]:
        raise UsageError(f"no model {unknown[0]!r}; there are {', '.join(table.methods)}")
    table = replace(table, baselines=list(dict.fromkeys([*table.baselines, *listed(baselines)])))
    plotted_metrics(table, listed(plot))
    with one_blas_thread():
        result = run_analysis(table, formula, bayes, seed, progress)
    if folder:
        progress("Writing the report", 0, 1)
        folder.save_analysis(result, listed(plot), figures)
    return result


def check_options(seed: int, figures: str | None) -> None:
    if seed < 0:
        raise UsageError("the seed must be 0 or more")
    if figures not in (None, *FIGURE_FORMATS):
        raise UsageError(f"figures are saved as svg, png or pdf, not {figures!r}")


def listed(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def paths(given: File | Sequence[File]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))
