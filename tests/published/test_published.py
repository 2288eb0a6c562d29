"""The published models as users meet them."""

import os
import re
from pathlib import Path

import numpy as np
import pictures
import pytest
from PIL import Image

import retint
from retint.methods.published.catalog import MODELS, ZHANG2016
from retint.methods.registry import find_method

NAMES = [model.name for model in MODELS]


def test_all_are_listed_without_the_extra(plain_command):
    ran = plain_command("methods", COLUMNS="30")
    listed = [line.split()[0] for line in ran.stdout.splitlines() if line.endswith("[1]")]
    assert sorted(listed) == sorted(NAMES)
    assert "have not run the real checkpoints" in " ".join(ran.stdout.split())


def test_the_docs_hold_the_catalog():
    page = (Path(__file__).parents[2] / "docs" / "published-models.md").read_text("utf-8")
    for model in MODELS:
        assert find_method(model.name) is model
        assert re.fullmatch("[0-9a-f]{64}", model.source.sha256)
        [row] = [line for line in page.splitlines() if model.source.url in line]
        facts = f"`{model.name}`", str(model.year), model.source.sha256[:12], model.source.license
        assert all(fact in row for fact in facts)


def test_a_missing_extra_shows_before_any_download(plain_command, photo, empty_cache):
    ran = plain_command("colorize", photo, "--method", "ddcolor")
    assert ran.returncode == 2
    assert "retint[published]" in ran.stderr
    assert "Downloading" not in ran.stderr
    assert not list(empty_cache.glob("*"))


def test_later_runs_need_no_pytorch(untrained, photo, plain_command):
    expected = retint.colorize(photo, method="zhang2016", weights=untrained)
    ran = plain_command("colorize", photo, "--method", "zhang2016", "--weights", untrained)
    assert (ran.returncode, ran.stderr) == (0, "")
    np.testing.assert_array_equal(Image.open(photo.with_stem("photo-color")), expected)


def test_colorize_has_the_makers_colors_and_keeps_lightness_and_depth(untrained):
    gray = pictures.gray("coffee")
    result = retint.colorize(gray * np.uint16(257), method="zhang2016", weights=untrained)
    assert result.dtype == np.uint16
    ours = pictures.lab(result)
    theirs = pictures.lab(ZHANG2016.with_weights(untrained).as_published(gray))
    assert np.abs(ours[..., 0] - pictures.lab(gray)[..., 0]).max() < 0.1
    assert np.corrcoef(ours[..., 1:].ravel(), theirs[..., 1:].ravel())[0, 1] > 0.9


def test_weights_load_once_until_they_change(tmp_path):
    (weights := tmp_path / "weights.pth").write_bytes(b"first")
    first = find_method("zhang2016", weights)
    assert find_method("zhang2016", weights) is first
    weights.write_bytes(b"the second")
    assert find_method("zhang2016", weights).fingerprint() != first.fingerprint()


def test_wrong_usage(retint_command, photo, untrained):
    for options, cause in [
        (["--method", "zhang2017", "--weights", untrained], "not a checkpoint of zhang2017"),
        (["--method", "zhang2016", "--weights", photo.with_name("none.pth")], "no such file"),
        (["--method", "zhang2016", "--weights", photo.parent], "cannot read the weights"),
        (
            ["--method", "zhang2016", "--weights", untrained, "--hint", "1,1,red"],
            "cannot use hints",
        ),
        (["--method", untrained], "give it as --weights"),
        (["--weights", untrained], "takes no weights"),
    ]:
        ran = retint_command("colorize", photo, *options)
        assert ran.status == 2
        assert cause in ran.err
        assert ran.err.count("\n") == 1
    assert list(photo.parent.iterdir()) == [photo]


@pytest.mark.parametrize("name", NAMES)
def test_real_checkpoint(name, monkeypatch):
    """Downloads into the usual cache. Set RETINT_REAL_MODELS to `all`, or to names and commas."""
    if not {"all", name} & set(os.environ.get("RETINT_REAL_MODELS", "").split(",")):
        pytest.skip("set RETINT_REAL_MODELS=all to download and run the real checkpoints")
    monkeypatch.undo()
    gray, truth = pictures.gray(side=512), pictures.lab(pictures.photo(side=512))
    face = np.s_[100:150, 195:255, 1:]
    for result in (retint.colorize(gray, method=name), find_method(name).as_published(gray)):
        error = np.linalg.norm((pictures.lab(result) - truth)[face], axis=-1).mean()
        assert error < 0.8 * np.linalg.norm(truth[face], axis=-1).mean()
