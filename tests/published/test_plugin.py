"""The example plugin, installed with pip and then used."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pictures
import pytest
from PIL import Image

EXAMPLE = Path(__file__).parents[2] / "examples" / "tone-plugin"
OTHERS = """[retint.methods]
broken = not_installed:METHOD
builtin = split_tone:METHOD
function = numpy:dstack
"""


@pytest.fixture(scope="module")
def with_plugin(tmp_path_factory):
    """Runs the command where the example is installed, beside some ill-made plugins."""
    folder = tmp_path_factory.mktemp("plugin")
    source, site = shutil.copytree(EXAMPLE, folder / "source"), folder / "site"
    offline = "--no-index", "--no-build-isolation", "--disable-pip-version-check"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline]
    subprocess.run([*pip, "--target", site, source], check=True)
    (others := site / "others-1.dist-info").mkdir()
    (others / "METADATA").write_text("Name: others\nVersion: 1\n")
    (others / "entry_points.txt").write_text(OTHERS)
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))

    def run(*arguments):
        command = [sys.executable, "-m", "retint", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": path}
        ran = subprocess.run(command, capture_output=True, text=True, env=environment)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    return run


def test_plugins_are_listed_and_harm_nothing_else(with_plugin):
    lines = with_plugin("methods").splitlines()
    listed = dict(line.split(maxsplit=1) for line in lines if line[:1].isalpha())
    assert listed["split-tone"] == "Cool shadows and warm highlights"
    assert "cannot be loaded" in listed["broken"]
    assert listed["builtin"].startswith("Retint's own")
    assert listed["function"].startswith("Stack arrays")


def test_it_colors(with_plugin, photo):
    with_plugin("colorize", photo, "--method", "split-tone")
    lightness, _, b = pictures.lab(Image.open(photo.with_stem("photo-color"))).T
    assert b[(lightness > 10) & (lightness < 20)].mean() < -4
    assert b[(lightness > 70) & (lightness < 80)].mean() > 10


def test_it_is_audited(with_plugin, tmp_path):
    pictures.save(tmp_path / "photos" / "astronaut.png", pictures.photo())
    with_plugin("audit", tmp_path / "photos", "--method", "split-tone", "-o", tmp_path / "audit")
    assert "split-tone" in (tmp_path / "audit" / "report.html").read_text("utf-8")
