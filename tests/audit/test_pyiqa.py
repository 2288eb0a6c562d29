"""These run where pyiqa is installed, with its metrics that need no download."""

import numpy as np
import pytest
from pictures import photo

from retint.audit.metrics.catalog import STUDY, STUDY_REST
from retint.audit.metrics.choice import choose_scorers
from retint.audit.metrics.picture import Picture

pyiqa = pytest.importorskip("pyiqa")
OFFLINE = [
    "fsim",
    "ssimc",
    "ms_ssim",
    "cw_ssim",
    "psnr",
    "vif",
    "gmsd",
    "nlpd",
    "vsi",
    "mad",
    "piqe",
]


def test_the_catalog_agrees_with_pyiqa():
    from pyiqa.default_model_configs import DEFAULT_CONFIGS

    for name, metric in (STUDY | STUDY_REST).items():
        config = DEFAULT_CONFIGS[name]
        assert (metric.better == "lower") == config.get("lower_better", False), name
        assert metric.sees_original == (config["metric_mode"] == "FR"), name


def test_the_bridge_scores_in_the_stated_direction():
    truth, failures = photo(), {}
    noise = np.random.default_rng(0).normal(size=truth.shape)
    near, far = (Picture.of((truth + sd * noise).clip(0, 255).astype(np.uint8)) for sd in (3, 30))
    scorers = choose_scorers([f"pyiqa:{name}" for name in OFFLINE], failures)
    assert not failures
    scores = {
        s.metric.name: [s.measure(p, Picture.of(truth)) for p in (near, far)] for s in scorers
    }
    for scorer in scorers[-len(OFFLINE) :]:
        better, worse = scores[scorer.metric.name]
        assert (better < worse) == (scorer.metric.better == "lower"), scorer.metric.name
    for name in ("PSNR", "SSIM"):
        assert scores[f"{name} (pyiqa)"] == pytest.approx(scores[name], rel=0.01)
