"""The whole-picture metrics of a run: Retint's own, and any of pyiqa's."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

from retint.audit.data.tables import folded
from retint.audit.metrics import catalog
from retint.audit.metrics.catalog import Metric
from retint.audit.metrics.picture import Picture
from retint.audit.metrics.whole import MEASURES, Measure
from retint.errors import UsageError, install_command

PYIQA = "pyiqa:"
_IN_PYIQA = catalog.STUDY | catalog.STUDY_REST
SETS = {"default": (), "study": tuple(catalog.STUDY), "study-all": tuple(_IN_PYIQA)}


@dataclass(frozen=True)
class Scorer:
    """`version` changes when the scores would."""

    metric: Metric
    measure: Measure
    version: str = ""


def choose_scorers(asked: Sequence[str], failures: dict[str, Exception]) -> list[Scorer]:
    """Retint's metrics and those `asked`. One that does not load is entered in `failures`."""
    own = {folded(metric.name) for metric in catalog.WHOLE + catalog.SKIN}
    extra: list[str] = []
    for name in asked:
        if name.startswith(PYIQA):
            extra.append(name.removeprefix(PYIQA))
        elif name in SETS:
            extra += SETS[name]
        elif folded(name) not in own:
            raise UsageError(f"no metric {name!r}; give pyiqa:NAME, study or study-all")
    scorers = [Scorer(metric, MEASURES[metric.name]) for metric in catalog.WHOLE]
    if extra:
        pyiqa = _import_pyiqa(extra)
        for name in dict.fromkeys(extra):
            try:
                scorers.append(_pyiqa_scorer(pyiqa, name))
            except Exception as error:  # Most download their weights, and can fail in any way.
                failures[PYIQA + name] = error
    return scorers


def _import_pyiqa(names: Sequence[str]) -> Any:
    for name in names:
        if "fid" in name or name == "inception_score":
            raise UsageError(f"{name} compares sets of pictures, and gives no score to one picture")
    try:
        import pyiqa
    except ImportError as error:
        raise UsageError(
            f"these metrics need pyiqa, whose license is non-commercial ({error}); "
            f"if that suits you, run: {install_command('pyiqa')}"
        ) from error
    if unknown := [name for name in names if name not in pyiqa.list_models()]:
        raise UsageError(f"pyiqa has no metric {unknown[0]!r}")
    return pyiqa


def _pyiqa_scorer(pyiqa: Any, name: str) -> Scorer:
    import torch

    model, lock = pyiqa.create_metric(name), Lock()
    compares = model.metric_mode == "FR"
    metric = _IN_PYIQA.get(name) or Metric(
        f"{name} (pyiqa)", "lower" if model.lower_better else "higher", None, compares
    )

    def measure(result: Picture, truth: Picture) -> float:
        pictures = (result, truth) if compares else (result,)
        with lock:
            return float(
                model(*(torch.tensor(p.values / 255).permute(2, 0, 1)[None] for p in pictures))
            )

    return Scorer(metric, measure, f"pyiqa {pyiqa.__version__}")
