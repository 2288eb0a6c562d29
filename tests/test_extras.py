"""Without an extra's library, a command says in one line how to install it."""

import re
import sys
import tomllib
from pathlib import Path

import pictures
import pytest

from retint.errors import install_command

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("extra", "missing", "command"),
    [
        ("audit", "pandas", "audit . -o out"),
        ("audit", "python_calamine", "analyze scores.xlsx -o out"),
        ("audit", "formulaic", "analyze scores.csv --formula Model -o out"),
        ("audit", "huggingface_hub", "audit fairface -o out"),
        ("published", "onnx", "colorize a.png --method zhang2016 --weights a.png"),
        ("studio", "uvicorn", "studio --no-browser"),
        ("train", "torch", "train . -o out"),
        ("train", "onnx", "train . -o out"),
        ("words", "huggingface_hub", "colorize a.png --prompt red-car"),
    ],
)
def test_the_line_names_the_extra_and_this_python(
    command_without, tmp_path, monkeypatch, extra, missing, command
):
    pictures.save(tmp_path / "a.png", pictures.gray(side=32))
    (tmp_path / "scores.csv").write_text("File,Model,x\na,m,1\n")
    monkeypatch.chdir(tmp_path)
    ran = command_without([missing], *command.split())
    [line] = ran.stderr.splitlines()
    assert ran.returncode == 2
    assert re.search(rf'run: .*{re.escape(sys.executable)}.* "retint\[{extra}\]"$', line)
    assert extra in PROJECT["optional-dependencies"]


def test_an_environment_without_pip_is_taken_to_be_uvs(monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setattr(sys, "executable", "/my tools/python")
    assert install_command("x") == 'uv pip install -p "/my tools/python" x'
