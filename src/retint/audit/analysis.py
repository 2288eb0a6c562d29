"""Runs all the statistics on a table of scores."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from retint.audit.names import FILE, LIGHTNESS, MODEL
from retint.audit.report.findings import Finding, findings_of
from retint.audit.scores import Scores
from retint.audit.stats import formula as formulas
from retint.audit.stats.bayes import GOOD_R_HAT, Posterior, sample_posterior
from retint.audit.stats.design import Design
from retint.audit.stats.disparity import disparities
from retint.audit.stats.formula import Term, term_name
from retint.audit.stats.gaps import find_gaps
from retint.audit.stats.models import fit_models, usable_rows
from retint.audit.stats.multivariate import fit_multivariate
from retint.audit.stats.skin_table import skin_table
from retint.audit.stats.summary import summarize
from retint.errors import InputError, UsageError
from retint.parallel import Progress, silent

# The models drop the pictures that lack a label, so by default they leave a sparser label out.
FEWEST_LABELED = 0.8
FAILURE_COLUMNS = ("picture", "step", "cause")


@dataclass(frozen=True, eq=False)
class Audit:
    """The result of `audit` and `analyze`. Each DataFrame is saved as its name + `.csv`."""

    source: Scores = field(repr=False)
    formula: str
    notes: list[str]
    summary: pd.DataFrame = field(repr=False)
    skin: pd.DataFrame = field(repr=False)
    gaps: pd.DataFrame = field(repr=False)
    disparity: pd.DataFrame = field(repr=False)
    tests: pd.DataFrame = field(repr=False)
    coefficients: pd.DataFrame = field(repr=False)
    effects: pd.DataFrame = field(repr=False)
    estimates: pd.DataFrame = field(repr=False)
    covariances: pd.DataFrame = field(repr=False)
    multivariate_tests: pd.DataFrame = field(repr=False)
    posterior: Posterior | None = field(repr=False)

    @property
    def scores(self) -> pd.DataFrame:
        """One row for each picture and method."""
        return self.source.table

    @property
    def dataset(self) -> pd.DataFrame:
        """For each group, how many pictures were sampled, and how many left out and why."""
        return pd.DataFrame(self.source.about.get("dataset"))

    @property
    def failures(self) -> pd.DataFrame:
        return pd.DataFrame(self.source.about.get("failures"), columns=FAILURE_COLUMNS)

    @property
    def drift(self) -> pd.DataFrame:
        """The skin's color and its error in each sampled frame of each clip."""
        return pd.DataFrame(self.source.about.get("drift"))

    @cached_property
    def findings(self) -> list[Finding]:
        """In plain words; the method with the strongest gap comes first."""
        return findings_of(self.source, self.gaps, self.skin)


def run_analysis(
    scores: Scores, formula: str | None, bayes: bool, seed: int, progress: Progress = silent
) -> Audit:
    if not scores.tested[scores.metric_names].notna().any(axis=None):
        raise InputError("no method has any score")
    progress("Analyzing", 0, 1)
    notes = list(scores.about.get("notes", ()))
    terms = _stated(scores, formula) if formula else _default(scores, notes)
    if lost := scores.tested[FILE].nunique() - usable_rows(scores.tested, terms)[FILE].nunique():
        notes.append(f"The models leave out {lost:,} pictures that belong to no group of a factor.")
    models = fit_models(scores.tested, scores.metric_names, terms, notes)
    joint = fit_multivariate(scores.tested, scores.metric_names, terms, notes)
    posterior = (
        sample_posterior(joint.complete, seed, progress) if bayes and joint.complete else None
    )
    if bayes and posterior is None:
        notes.append("Too few pictures have every score for the Bayesian model.")
    if posterior and posterior.r_hat >= GOOD_R_HAT:
        notes.append(f"The chains disagree (R-hat {posterior.r_hat:.3f}); distrust the posterior.")
    return Audit(
        scores,
        " + ".join(map(term_name, terms)) or "1",
        notes,
        summarize(scores),
        skin_table(scores),
        find_gaps(scores),
        disparities(scores),
        models.tests,
        models.coefficients,
        models.effects,
        models.estimates,
        joint.covariances,
        joint.tests,
        posterior,
    )


def _stated(scores: Scores, formula: str) -> list[Term]:
    terms = formulas.parse(formula, [*scores.labels, *scores.tones, MODEL])
    rows = usable_rows(scores.tested, terms)
    if rows.empty:
        raise UsageError("no picture has all the labels that the formula names")
    if dropped := Design(rows, terms).dropped:
        raise UsageError(
            f"the sample cannot estimate {term_name(dropped[0])}: a factor has one level, or some "
            "combination of levels has no picture; leave that term out of the formula"
        )
    return terms


def _default(scores: Scores, notes: list[str]) -> list[Term]:
    rows = scores.tested
    labels = [name for name in scores.labels if rows[name].notna().mean() >= FEWEST_LABELED]
    if sparse := [name for name in scores.labels if name not in labels]:
        notes.append(f"The models leave out {', '.join(sparse)}, which many pictures lack.")
    if all(rows[name].nunique() < 2 for name in labels):
        labels = [name for name in scores.tones if name == LIGHTNESS]
    return formulas.supported(rows.dropna(subset=labels), labels)
