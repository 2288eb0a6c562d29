"""Small archives, and a real Dask scheduler with worker processes on loopback."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest
from pictures import gray, photo, save
from video.films import grays, pan, sound, write

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def _wait_for(find):
    deadline = time.monotonic() + 300
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found


@pytest.fixture(scope="session")
def wait_for():
    return _wait_for


@pytest.fixture(scope="session")
def contents():
    """Every file below a folder, hidden ones too."""
    return lambda folder: {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """Gray pictures in `in`, color ones in `faces` and `reel.mkv`, in the working folder."""
    monkeypatch.chdir(tmp_path)
    for n in range(6):
        save(tmp_path / "in" / f"{n}.{'jpg' if n % 2 else 'png'}", np.roll(gray(side=96), n, 0))
        save(tmp_path / "faces" / f"{n}.png", np.roll(photo(side=96), n, 0))
    shots = [*pan(24), *pan(12, "coffee"), *pan(12, "chelsea")]
    write(tmp_path / "reel.mkv", grays(shots), setup=sound("flac", 1.9))
    return tmp_path


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], {}
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        _wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def ask(self, question):
        from distributed import Client

        with Client(self.address, set_as_default=False) as client:
            return question(client)

    def fill(self, count):
        """Start workers until that many are alive."""
        self.workers = {name: p for name, p in self.workers.items() if p.poll() is None}
        while len(self.workers) < count:
            name = f"worker{len(self.processes)}"
            options = "--no-nanny", "--nthreads", "1", "--local-directory", self.folder
            self.workers[name] = self._start("worker", self.address, "--name", name, *options)
        self.ask(lambda client: client.wait_for_workers(count, timeout=300))
        return self

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=log))
        return self.processes[-1]


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    pytest.importorskip("distributed")
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.close()


@pytest.fixture
def cluster(scheduler):
    return scheduler.fill(2)
