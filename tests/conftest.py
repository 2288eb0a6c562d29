import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from retint.cli.main import main
from retint.methods.words import detectors

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep the tests out of the user's cache and data. Downloaded models stay where they are."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RETINT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, which is not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("the shared data is not here")
    return SHARED


@pytest.fixture
def detector_of_vehicles(monkeypatch, tmp_path):
    """Stands in for the default detector's configuration, so that prompts parse offline."""
    config = tmp_path / "config.json"
    labels = {"1": "car", "2": "boat"}
    kind = {"architectures": ["DetrForObjectDetection"], "model_type": "detr"}
    config.write_text(json.dumps(kind | {"id2label": labels}))
    monkeypatch.setattr(detectors, "model_file", lambda detector, name: config)
    detectors.open_detector.cache_clear()
    yield
    detectors.open_detector.cache_clear()


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def retint_command(capfd):
    """Run the command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def command_without():
    """Run the command in a new process, in which the `missing` libraries cannot be imported."""

    def run(missing, *arguments, **variables):
        script = (
            f"import sys; sys.modules.update(dict.fromkeys({missing}));"
            "from retint.cli.main import main; main(sys.argv[1:])"
        )
        command = [sys.executable, "-c", script, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)

    return run
