"""Audits: the metrics beside scikit-image, the statistics beside statsmodels, and whole runs."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from skimage import color, data, metrics
from statsmodels.regression.mixed_linear_model import MixedLM

from benchmarks.measure import RETINT, cold, seconds, timed
from benchmarks.suites.audit import FACES, RACE_BY_MODEL, STUDY
from benchmarks.timings import API, COMMAND, Row
from retint.audit.data.score_tables import read_scores
from retint.audit.metrics.picture import Picture
from retint.audit.metrics.whole import MEASURES
from retint.audit.stats import formula
from retint.audit.stats.bayes import sample_posterior
from retint.audit.stats.models import fit_models
from retint.audit.stats.multivariate import fit_multivariate
from retint.blas import one_blas_thread
from retint.color.pixels import resize


def rows(folder: Path) -> Iterator[Row]:
    for side in (448, 1417):
        pair = [resize(photo, (side, side)) for photo in (data.astronaut(), data.coffee())]
        row = Row("Nine metrics of one pair", API, f"{side} px", seconds(partial(_score, *pair)))
        yield row.beside("Three in scikit-image", seconds(partial(_score_by_peer, *pair), 3))
    faces = sorted(FACES.rglob("*.jpg"))
    for count in (len(faces) // 10, len(faces)):
        (some := folder / f"faces-{count}").mkdir()
        for face in faces[:count]:
            shutil.copy(face, some)
        command = [*RETINT, "audit", some, "-o", folder / f"audit-{count}"]
        yield Row("`retint audit`", COMMAND, f"{count} faces", *cold(command, 1))
    with one_blas_thread():
        yield from _statistics(folder)


def _score(result: np.ndarray, truth: np.ndarray) -> None:
    pair = Picture.of(result), Picture.of(truth)
    for measure in MEASURES.values():
        measure(*pair)


def _score_by_peer(result: np.ndarray, truth: np.ndarray) -> None:
    color.deltaE_ciede2000(color.rgb2lab(truth), color.rgb2lab(result))
    metrics.structural_similarity(truth, result, gaussian_weights=True, channel_axis=-1)
    metrics.peak_signal_noise_ratio(truth, result)


def _statistics(folder: Path) -> Iterator[Row]:
    scores = read_scores([STUDY])
    every, names = scores.tested, scores.metric_names
    full, size = formula.supported(every, scores.labels), f"{len(every):,} rows"
    tenth = every[every["File"].isin(every["File"].unique()[::10])]
    for some in (tenth, every):
        ours = seconds(partial(fit_models, some, names, RACE_BY_MODEL, []), 3)
        peer = timed(MixedLM.from_formula("PSNR ~ Race * Model", some, groups="File").fit)[0]
        row = Row(f"`Race*Model`, {len(names)} metrics", API, f"{len(some):,} rows", ours)
        yield row.beside("One in statsmodels", peer)
    fits = {
        "Age × gender × race × model": (fit_models, every),
        "Multivariate REML, 10% missing": (
            fit_multivariate,
            every.sample(frac=0.9, random_state=0),
        ),
        "Multivariate REML": (fit_multivariate, every),
    }
    for work, (fit, some) in fits.items():
        spent, joint = timed(partial(fit, some, names, full, []))
        yield Row(work, API, size, spent)
    spent, posterior = timed(partial(sample_posterior, joint.complete, 0))
    yield Row("Its posterior", API, size, spent, note=f"R-hat {posterior.r_hat:.3f}")
    command = [*RETINT, "analyze", STUDY, "-o", folder / "analysis"]
    yield Row("`retint analyze`", COMMAND, size, *cold(command, 1))
