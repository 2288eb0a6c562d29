"""Auditing colorizers from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from retint.audit.analysis import Audit
from retint.audit.analyze_api import File, analyze, check_options, listed, paths
from retint.audit.data import fairface
from retint.audit.data.dataset import STATUS, Dataset
from retint.audit.data.folders import Folder
from retint.audit.data.sample import Sample, draw
from retint.audit.data.sources import open_dataset
from retint.audit.metrics.choice import choose_scorers
from retint.audit.names import MODEL, TONES
from retint.audit.outputs import ANALYSIS_FILES, FIGURES, MANIFEST, OutputFolder, csv_bytes
from retint.audit.scores import SCORES_FILE, THUMBNAILS_FILE
from retint.audit.scoring.bench import Failure
from retint.audit.scoring.export import write_gray
from retint.audit.scoring.lineup import find_methods
from retint.audit.scoring.run import Plan, score
from retint.audit.stats.formula import parse
from retint.batch.leftovers import Leftovers
from retint.blas import one_blas_thread
from retint.color.film import Film
from retint.errors import InputError, UsageError
from retint.jobs.choice import open_runner
from retint.jobs.runner import Runner
from retint.methods.registry import DEFAULT, MethodLike
from retint.parallel import Progress, silent

SAMPLE_FILE, JOURNAL = "sample.csv", "journal"
_FILES = (*ANALYSIS_FILES, SCORES_FILE, THUMBNAILS_FILE, SAMPLE_FILE)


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
    device: str | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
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
        device: `"cpu"`, the default, or `"cuda"`.
        scheduler: The address of a Dask scheduler, whose workers then do the scoring.
        progress: Called with the stage, how much is done, and the total.

    Raises:
        RetintError: The request is wrong, or nothing at all could be scored.
    """
    check_options(seed, figures)
    folder = OutputFolder(Path(output))
    folder.check(_FILES)
    stored = {name: Folder(Path(path)) for name, path in (results or {}).items()}
    chosen = [methods] if isinstance(methods, str) else methods
    running = find_methods(chosen or ([] if stored else [DEFAULT]), weights or {}, list(stored))
    unloaded: dict[str, Exception] = {}
    scorers = choose_scorers(listed(metrics), unloaded)
    own_masks = None if masks is None else Folder(Path(masks))
    plan = Plan(running, stored, scorers, _film(film), own_masks, seed, folder.path / JOURNAL)
    earlier = (manifest.parent for manifest in Path(data).glob(f"*/{MANIFEST}"))
    beside = [*paths([*(results or {}).values()]), *paths(masks or ())]
    dataset, per_group = _open(data, labels, groups, per_group, [folder.path, *earlier, *beside])
    if formula:
        parse(formula, [*dataset.factors, *TONES, MODEL])
    with (
        open_runner(scheduler, device, [Path(data), *beside], folder.path / SAMPLE_FILE) as runner,
        one_blas_thread(),
    ):
        sample = _draw(dataset, per_group, seed, runner, progress)
        folder.write({SAMPLE_FILE: csv_bytes(sample.table)})
        failures = [Failure.of("every picture", name, error) for name, error in unloaded.items()]
        failures += [Failure(name, "reading", cause) for name, cause in sample.unreadable.items()]
        scores = score(dataset, sample, plan, failures, runner, progress)
    scores.about["settings"] = {
        "Gray": plan.film.value,
        "Pictures per cell": per_group or "all",
        "Seed": seed,
        "Skin": "the user's masks" if masks else "found by Retint",
    }
    folder.claim(SCORES_FILE, THUMBNAILS_FILE)
    scores.save(folder.path)
    result = analyze(
        output,
        output,
        formula=formula,
        bayes=bayes,
        seed=seed,
        plot=plot,
        figures=figures,
        progress=progress,
    )
    written = [folder.path / name for name in (MANIFEST, *_FILES)]
    Leftovers([*written, *folder.path.glob(f"{FIGURES}/*")]).clear()
    return result


def export_gray(
    data: File,
    output: File,
    *,
    labels: File | Sequence[File] = (),
    groups: Sequence[str] = (),
    per_group: int | None = None,
    seed: int = 0,
    film: str = Film.CIELAB,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Write the gray pictures that `audit` would give its methods, for another tool to color.

    Returns the data set's table, with each picture's Status.
    """
    folder, emulsion = OutputFolder(Path(output)), _film(film)
    if folder.path.resolve().is_relative_to(Path(data).resolve()):
        raise UsageError("export the gray pictures to a folder outside the data set")
    dataset, per_group = _open(data, labels, groups, per_group, [])
    runner = Runner()
    with one_blas_thread():
        sample = _draw(dataset, per_group, seed, runner, progress)
        write_gray(sample.digests, dataset, emulsion, folder, runner, progress)
    return sample.table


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


def _draw(
    dataset: Dataset, per_group: int | None, seed: int, runner: Runner, show: Progress
) -> Sample:
    sample = draw(dataset, per_group, seed, runner, show)
    if not sample.digests:
        fates = ", ".join(
            f"{n:,} {fate}" for fate, n in sample.table[STATUS].value_counts().items()
        )
        raise InputError(f"an audit needs originals in color, and there are none ({fates})")
    return sample
