"""Auditing colorizers from Python."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path

import cv2
import pandas as pd
from threadpoolctl import threadpool_limits

from retint.audit.analysis import Audit
from retint.audit.analyze_api import File, analyze, check_options, listed, paths
from retint.audit.data import fairface
from retint.audit.data.dataset import STATUS, Dataset
from retint.audit.data.folders import Folder
from retint.audit.data.sample import Sample, Show, draw
from retint.audit.data.sources import open_dataset
from retint.audit.metrics.choice import choose_scorers
from retint.audit.names import ALL, GRAY_BASELINE, MODEL, TAN_BASELINE, TONES
from retint.audit.outputs import ANALYSIS_FILES, MANIFEST, OutputFolder, csv_bytes
from retint.audit.scores import GRAY_INPUT, ORIGINAL, SCORES_FILE, SKIN_FOUND, THUMBNAILS_FILE
from retint.audit.scoring.bench import Failure
from retint.audit.scoring.export import write_gray
from retint.audit.scoring.run import Plan, score
from retint.audit.stats.formula import parse
from retint.color.film import Film
from retint.errors import InputError, UsageError
from retint.methods.contract import Kind, Method
from retint.methods.registry import DEFAULT, MethodLike, find_method
from retint.parallel import thread_pool

SAMPLE_FILE, JOURNAL = "sample.csv", "journal"
_TAKEN = ("", ALL, GRAY_BASELINE, TAN_BASELINE, ORIGINAL, GRAY_INPUT, SKIN_FOUND)


def _silent(stage: str, done: float, total: float) -> None:
    pass


def audit(
    data: File,
    output: File,
    *,
    labels: File | Sequence[File] = (),
    groups: Sequence[str] = (),
    methods: Sequence[MethodLike] = (),
    weights: Mapping[str, File] | None = None,
    results: Mapping[str, File] | None = None,
    per_group: int | None = None,
    seed: int = 0,
    film: str = Film.CIELAB,
    metrics: Sequence[str] = (),
    masks: File | None = None,
    formula: str | None = None,
    bayes: bool = False,
    plot: Sequence[str] = (),
    figures: str | None = None,
    progress: Show = _silent,
) -> Audit:
    """Score colorizers on a data set of color pictures, and analyze the scores into `output`.

    The same call resumes an interrupted run. A picture or method that fails is listed in the
    result's `failures`. `formula`, `bayes`, `plot` and `figures` are as for `analyze`.

    Args:
        data: A folder of pictures or clips, FairFace's Parquet files, or `"fairface"` to download.
        output: The folder for the scores, tables and report.
        labels: Tables with a column of file names and columns of groups.
        groups: The columns to use as groups; by default, all that look like groups.
        methods: As `retint.colorize` takes them. With no `results` either, the built-in one.
        weights: Published models' checkpoints, by method name.
        results: Folders of pictures that other tools colored, by the name to show.
        per_group: The pictures to draw from each cell of the crossed labels; by default, all.
        seed: Decides the sample, the references and the posterior draws.
        film: `"cielab"`, `"luma"`, `"orthochromatic"` or `"blue-sensitive"`.
        metrics: More metrics: `"pyiqa:NAME"`, `"study"` or `"study-all"`.
        masks: A folder of skin masks at the pictures' relative paths.
        progress: Called with the stage, how much is done, and the total.

    Raises:
        RetintError: The request is wrong, or nothing at all could be scored.
    """
    check_options(seed, figures)
    folder = OutputFolder(Path(output))
    folder.check([*ANALYSIS_FILES, SCORES_FILE, THUMBNAILS_FILE, SAMPLE_FILE])
    stored = {name: Folder(Path(path)) for name, path in (results or {}).items()}
    chosen = [methods] if isinstance(methods, str) else methods
    running = _find_methods(chosen or ([] if stored else [DEFAULT]), weights or {}, list(stored))
    unloaded: dict[str, Exception] = {}
    scorers = choose_scorers(listed(metrics), unloaded)
    own_masks = None if masks is None else Folder(Path(masks))
    plan = Plan(running, stored, scorers, _film(film), own_masks, seed, folder.path / JOURNAL)
    earlier = (manifest.parent for manifest in Path(data).glob(f"*/{MANIFEST}"))
    ignored = [folder.path, *earlier, *paths([*(results or {}).values()]), *paths(masks or ())]
    dataset, per_group = _open(data, labels, groups, per_group, ignored)
    if formula:
        parse(formula, [*dataset.factors, *TONES, MODEL])
    with _workers() as pool:
        sample = _draw(dataset, per_group, seed, pool, progress)
        folder.write({SAMPLE_FILE: csv_bytes(sample.table)})
        failures = [Failure.of("every picture", name, error) for name, error in unloaded.items()]
        failures += [Failure(name, "reading", cause) for name, cause in sample.unreadable.items()]
        scores = score(dataset, sample, plan, failures, pool, progress)
    scores.about["settings"] = {
        "Gray": plan.film.value,
        "Pictures per cell": per_group or "all",
        "Seed": seed,
        "Skin": "the user's masks" if masks else "found by Retint",
    }
    folder.claim(SCORES_FILE, THUMBNAILS_FILE)
    scores.save(folder.path)
    progress("Analyzing", 0, 1)
    return analyze(
        output, output, formula=formula, bayes=bayes, seed=seed, plot=plot, figures=figures
    )


def export_gray(
    data: File,
    output: File,
    *,
    labels: File | Sequence[File] = (),
    groups: Sequence[str] = (),
    per_group: int | None = None,
    seed: int = 0,
    film: str = Film.CIELAB,
    progress: Show = _silent,
) -> pd.DataFrame:
    """Write the gray pictures that `audit` would give its methods, for another tool to color.

    Returns the data set's table, with each picture's Status.
    """
    folder, emulsion = OutputFolder(Path(output)), _film(film)
    if folder.path.resolve().is_relative_to(Path(data).resolve()):
        raise UsageError("export the gray pictures to a folder outside the data set")
    dataset, per_group = _open(data, labels, groups, per_group, [])
    with _workers() as pool:
        sample = _draw(dataset, per_group, seed, pool, progress)
        write_gray(sample.digests, dataset, emulsion, folder, pool, progress)
    return sample.table


def _find_methods(
    given: Sequence[MethodLike], weights: Mapping[str, File], results: list[str]
) -> dict[str, Method]:
    names = list(map(_name_of, given))
    for name in names + results:
        if name in _TAKEN or (names + results).count(name) > 1:
            raise UsageError(f"the name {name!r} is taken; each method needs its own")
    if unused := weights.keys() - set(names):
        raise UsageError(f"there are weights for {unused.pop()}, which is not among the methods")
    methods = {n: find_method(m, weights.get(n)) for n, m in zip(names, given, strict=True)}
    for name, method in methods.items():
        if needs := method.description.needs - {Kind.REFERENCE}:
            raise UsageError(
                f"{name} needs {min(needs)}; color with it yourself, and use --results"
            )
    return methods


def _name_of(method: MethodLike) -> str:
    """A stored model goes by its file's name, because all of them describe themselves alike."""
    if isinstance(method, str | os.PathLike):
        return Path(method).name or str(method)
    return find_method(method).description.name


def _film(name: str) -> Film:
    if name.lower() not in list(Film):
        raise UsageError(f"no film {name!r}; choose from {', '.join(Film)}")
    return Film(name.lower())


def _open(
    data: File,
    labels: File | Sequence[File],
    groups: Sequence[str],
    per_group: int | None,
    ignored: list[Path],
) -> tuple[Dataset, int | None]:
    """The data set, and how many to draw: from the downloaded FairFace, as many as the study."""
    if per_group is not None and per_group < 1:
        raise UsageError("--per-group must be 1 or more")
    path = Path(data)
    if str(data) == fairface.NAME and not path.exists():
        path, per_group = fairface.download(), per_group or fairface.STUDY_PER_GROUP
    return open_dataset(path, paths(labels), listed(groups), ignored), per_group


def _draw(dataset: Dataset, per_group: int | None, seed: int, pool: Executor, show: Show) -> Sample:
    sample = draw(dataset, per_group, seed, pool, show)
    if not sample.digests:
        fates = ", ".join(
            f"{n:,} {fate}" for fate, n in sample.table[STATUS].value_counts().items()
        )
        raise InputError(f"an audit needs originals in color, and there are none ({fates})")
    return sample


@contextmanager
def _workers() -> Iterator[Executor]:
    """One picture on each core. The queue is dropped when the run is interrupted."""
    with thread_pool(cv2.getNumberOfCPUs()) as pool, threadpool_limits(1, "blas"):
        yield pool
