"""Saves a posterior in ArviZ's NetCDF layout."""

from pathlib import Path

import h5netcdf
import h5py  # type: ignore[import-untyped]
import numpy as np

from retint import __version__
from retint.audit.stats.bayes import Posterior
from retint.media.files import atomic

FORMAT = 1
_COVARIANCES = ("residual_covariance", "picture_covariance")


def write_trace(path: Path, posterior: Posterior) -> None:
    chains, draws = posterior.diverging.shape
    by_draw = {"chain": np.arange(chains), "draw": np.arange(draws)}
    named = {
        "term": list(posterior.effect_draws),
        "metric": posterior.metrics,
        "other": posterior.metrics,
    }
    with atomic(path) as partial, h5netcdf.File(partial, "w") as file:
        groups = {}
        for name, axes in (("posterior", by_draw | named), ("sample_stats", by_draw)):
            group = groups[name] = file.create_group(name)
            group.attrs.update(
                inference_library="retint", inference_library_version=__version__, format=FORMAT
            )
            for axis, values in axes.items():
                group.dimensions[axis] = len(values)
                kind = h5py.string_dtype() if axis in named else int
                group.create_variable(axis, (axis,), kind, np.array(values, kind))
        effects = np.stack(list(posterior.effect_draws.values()), axis=2)
        groups["posterior"].create_variable("effect", (*by_draw, "term", "metric"), data=effects)
        for name, level in zip(
            _COVARIANCES, np.moveaxis(posterior.covariance_draws, 2, 0), strict=False
        ):
            groups["posterior"].create_variable(name, (*by_draw, "metric", "other"), "f4", level)
        diverging = groups["sample_stats"].create_variable(
            "diverging", tuple(by_draw), "i1", posterior.diverging
        )
        # NetCDF has no booleans; this is how xarray marks one.
        diverging.attrs["dtype"] = "bool"
