"""From a data set to a table of scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from retint.audit.data.dataset import SAMPLED, STATUS, Dataset
from retint.audit.data.folders import Folder
from retint.audit.data.sample import Sample, census
from retint.audit.metrics import catalog
from retint.audit.metrics.choice import Scorer
from retint.audit.names import FILE, MODEL, TRUE_SKIN
from retint.audit.scores import Scores
from retint.audit.scoring.bench import Bench, Failure
from retint.audit.scoring.colorizers import BASELINES, Colorizer, RunningMethod, StoredResults
from retint.audit.scoring.examples import add_examples
from retint.audit.scoring.journal import Journal
from retint.audit.skin.tone import tones
from retint.color.film import Film
from retint.errors import InputError
from retint.jobs.runner import Runner
from retint.methods.contract import Method
from retint.parallel import Progress

_THIN_CELLS_IN_NOTE = 3


@dataclass(frozen=True)
class Plan:
    methods: Mapping[str, Method]
    results: Mapping[str, Folder]
    scorers: Sequence[Scorer]
    film: Film
    masks: Folder | None
    seed: int
    journal: Path


def score(
    dataset: Dataset,
    sample: Sample,
    plan: Plan,
    failures: list[Failure],
    runner: Runner,
    show: Progress,
) -> Scores:
    colorizers = _colorizers(dataset, sample, plan, failures)
    stills = {name: digest for name, digest in sample.digests.items() if name not in dataset.clips}
    bench = Bench(
        stills, dataset.original, [*colorizers, *BASELINES], plan.scorers, plan.film, plan.masks,
        Journal(plan.journal), failures,
    )  # fmt: skip
    table, drift = bench.run(runner, show), pd.DataFrame()
    if clips := {name: dataset.clips[name] for name in sample.digests if name not in stills}:
        from retint.audit.scoring.drift import score_clips

        rows, drift = score_clips(clips, bench, runner, show)
        table = pd.concat([table, rows], ignore_index=True).astype({FILE: str, MODEL: str})
    if not table[MODEL].isin([colorizer.name for colorizer in colorizers]).any():
        raise _nothing_scored(failures)
    skin = table.groupby(FILE)[list(TRUE_SKIN)].first()
    pictures = sample.table[sample.table[STATUS] == SAMPLED].drop(columns=STATUS)
    pictures = pictures.join(tones(skin), on=FILE)
    metrics = [*catalog.SKIN, catalog.DRIFT, *(scorer.metric for scorer in plan.scorers)]
    no_skin = skin.index[skin.isna().any(axis=1)]
    about = {
        "notes": dataset.notes + _sample_notes(sample) + _skin_notes(len(no_skin), len(skin)),
        "dataset": census(sample.table, dataset.factors, no_skin).to_dict("list"),
        "thin_cells": sample.thin_cells,
        "failures": sorted(failures),
        "drift": drift.to_dict("list"),
    }
    scores = Scores(
        pictures.merge(table, on=FILE),
        dataset.factors,
        [metric for metric in metrics if metric.name in table and table[metric.name].notna().any()],
        [baseline.name for baseline in BASELINES],
        {colorizer.name: colorizer.year for colorizer in colorizers if colorizer.year},
        about,
    )
    add_examples(scores, bench, runner)
    bench.journal.clear_leftovers()
    return scores


def _colorizers(
    dataset: Dataset, sample: Sample, plan: Plan, failures: list[Failure]
) -> list[Colorizer]:
    ready: list[Colorizer] = []
    for name, method in plan.methods.items():
        try:
            ready.append(RunningMethod(name, method, sample.digests, dataset.original, plan.seed))
        except Exception as error:  # A plugin's loading can fail in any way.
            failures.append(Failure.of("every picture", name, error))
    ready += [StoredResults(name, folder) for name, folder in plan.results.items()]
    if not ready:
        raise _nothing_scored(failures)
    return ready


def _nothing_scored(failures: list[Failure]) -> InputError:
    picture, step, cause = failures[-1]
    return InputError(f"nothing could be scored; {step} failed on {picture}: {cause}")


def _sample_notes(sample: Sample) -> list[str]:
    fates = sample.table[STATUS].value_counts()
    others = ", ".join(f"{count:,} {fate}" for fate, count in fates.items() if fate != SAMPLED)
    notes = [
        f"Sampled {len(sample.digests):,} of {len(sample.table):,}"
        + (f"; left out {others}." if others else ".")
    ]
    if thin := sorted(sample.thin_cells.items(), key=lambda cell: cell[1]):
        named = "; ".join(f"{cell} ({count})" for cell, count in thin[:_THIN_CELLS_IN_NOTE])
        more = len(thin) - _THIN_CELLS_IN_NOTE
        notes.append(
            f"Thin cells: {named}"
            + (f"; and {more:,} more (see the report's Data section)." if more > 0 else ".")
        )
    return notes


def _skin_notes(missed: int, pictures: int) -> list[str]:
    return [f"No skin was found in {missed:,} of {pictures:,} pictures."] if missed else []
