"""`--scheduler`, with real processes whose working folder is not the command's."""

import os
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from pictures import gray, photo, save
from video.films import packets, pan, write

from retint.audit import audit
from retint.cli import batch
from retint.errors import UsageError
from retint.jobs.choice import open_runner
from retint.methods.builtin.method import BUILTIN
from retint.video import plan

pytestmark = pytest.mark.usefixtures("archive")


@pytest.fixture(autouse=True)
def small_and_quick(monkeypatch):
    monkeypatch.setattr(plan, "LONGEST_STRETCH", 12)
    monkeypatch.setattr(plan, "SHORTEST_PART", 12)
    monkeypatch.setattr("retint.audit.outputs.render", lambda *_: ("", {}))


def jobs_done(cluster):
    """By each worker, so far."""
    counts = cluster.ask(lambda c: c.run(lambda dask_worker: dask_worker.state.executed_count))
    return np.array([counts[address] for address in sorted(counts)])


def test_a_scheduler_without_workers(scheduler, retint_command, monkeypatch, archive):
    monkeypatch.setattr("retint.jobs.cluster.WORKERLESS_SECONDS", 0)
    for worker in scheduler.workers.values():
        worker.kill()
    ran = retint_command("colorize", "in", "-o", "out", "--scheduler", scheduler.address)
    assert (ran.status, os.listdir("out")) == (1, [])
    assert ["dask worker" in line for line in ran.err.splitlines()] == [True, False]
    assert "has no workers" in ran.err


def test_a_guided_folder_equals_the_local_one_and_is_guarded(
    cluster, retint_command, archive, contents
):
    save(archive / "in" / "color.png", photo(side=64))
    save(archive / "in" / "1-compare.jpg", gray(side=64))
    (archive / "in" / "empty.png").touch()
    options = "--hint", "9,9,teal", "--reference", "faces/0.png", "--compare"
    for folder in ("here", "there"):
        save(archive / folder / "0.png", gray(side=8))
    here = retint_command("colorize", "in", "-o", "here", *options)
    before, remote = jobs_done(cluster), (*options, "--scheduler", cluster.address)
    there = retint_command("colorize", "in", "-o", "there", *remote)
    assert contents(archive / "there") == contents(archive / "here")
    assert "5 colored, 1 already in color, 3 failed" in there.out
    assert there.err.replace(f"{archive}/", "").replace("there", "here") == here.err
    assert "belongs to" in there.err
    assert min(jobs_done(cluster) - before) >= 1


def test_a_film_is_split_by_shot_and_equals_the_local_one(cluster, retint_command, archive):
    options = "--hint", "30,40,green@0.2", "--codec", "h264", "--compare"
    retint_command("colorize", "reel.mkv", "-o", "here/", *options)
    before = jobs_done(cluster)
    ran = retint_command(
        "colorize", "reel.mkv", "-o", "there/", *options, "--scheduler", cluster.address
    )
    assert (ran.status, ran.err) == (0, "")
    assert sorted(os.listdir("there")) == ["reel-compare.mkv", "reel.mkv"]
    for name in os.listdir("here"):
        for kind in ("video", "audio"):
            assert packets(f"there/{name}", kind) == packets(f"here/{name}", kind)
    # Three parcels, the survey, the references and three shots.
    assert sum(jobs_done(cluster) - before) == 8


def test_an_audit_of_a_function_equals_the_local_one(cluster, archive):
    lock = threading.Lock()

    def tan(lightness):
        with lock:
            return np.full((2, 2, 2), 15.0)

    write(archive / "faces" / "clip.mkv", pan(2))
    options = {"methods": [tan], "results": {"same": "faces"}}
    here = audit("faces", "here", **options)
    there = audit("faces", "there", **options, scheduler=cluster.address)
    pd.testing.assert_frame_equal(there.scores, here.scores)
    assert (len(there.scores), len(there.failures)) == (28, 0)
    assert not list((archive / "there").rglob(".*"))


def test_a_method_that_cannot_travel_is_refused(cluster):
    endless = (n for n in range(999))

    def counting(lightness):
        return np.full((2, 2, 2), next(endless))

    with pytest.raises(UsageError, match="cannot be sent to the workers"):
        audit("faces", "there", methods=[counting], scheduler=cluster.address)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a path that differs by process")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["/proc/self/cwd/in", "-o", "out"], "cannot see /proc/self/cwd/in"),
        (["in", "-o", "/proc/self/cwd/out"], "does not share /proc/self/cwd/out"),
        (["in", "-o", "out", "--device", "cuda"], "cuda"),
    ],
)
def test_a_worker_that_lacks_something_stops_the_run(cluster, retint_command, arguments, message):
    ran = retint_command("colorize", *arguments, "--scheduler", cluster.address)
    [line] = ran.err.splitlines()
    assert (ran.status, message in line, "the worker at" in line) == (2, True, True)
    assert (os.listdir("out"), (cluster.folder / "out").exists()) == ([], False)


@pytest.mark.parametrize("other", ["Retint", "another model"])
def test_another_release_or_model_is_refused(cluster, retint_command, monkeypatch, other):
    if other == "Retint":
        monkeypatch.setattr("retint.jobs.cluster.edition", lambda: "9.9")
    else:
        monkeypatch.setattr(BUILTIN, "fingerprint", lambda: "retrained")
    ran = retint_command("colorize", "in", "-o", "out", "--scheduler", cluster.address)
    assert (ran.status, f"it has {other}" in ran.err, os.listdir("out")) == (2, True, [])


def test_a_worker_killed_amid_pictures_and_one_amid_a_film_lose_nothing(
    cluster, retint_command, archive, contents, wait_for, monkeypatch
):
    both = "colorize", "in", "reel.mkv", "-o"
    retint_command(*both, "here")
    first, _ = cluster.workers.values()
    with monkeypatch.context() as patch:
        patch.setattr(batch, "say", lambda _: first.kill())
        ran = retint_command("colorize", "in", "-o", "there/in", "--scheduler", cluster.address)
    assert (ran.status, first.wait()) == (0, -9)
    assert contents(archive / "there" / "in") == contents(archive / "here" / "in")

    def kill_the_writer():
        import psutil

        def writers():
            for worker in cluster.workers.values():
                paths = [file.path for file in psutil.Process(worker.pid).open_files()]
                if any("/.retint-work" in path for path in paths):
                    yield worker

        victim = wait_for(lambda: next(writers(), None))
        victim.kill()
        return victim.wait()

    cluster.fill(2)
    with ThreadPoolExecutor(1) as pool:
        killed = pool.submit(kill_the_writer)
        ran = retint_command(*both, "there", "--scheduler", cluster.address)
    assert (ran.status, killed.result()) == (0, -9)
    assert packets("there/reel.mkv", "video") == packets("here/reel.mkv", "video")
    assert sorted(os.listdir("there")) == ["in", "reel.mkv"]


def test_a_job_that_kills_every_worker_fails_alone(scheduler, archive):
    def work(number):
        return number if number else os._exit(1)

    def be_impatient(dask_scheduler):
        dask_scheduler.allowed_failures = 0

    scheduler.fill(3).ask(lambda client: client.run_on_scheduler(be_impatient))
    with open_runner(scheduler.address, None, [], archive / "out") as runner:
        assert list(runner.map(work, range(9), crashed=lambda _: "lost")) == ["lost", *range(1, 9)]


def test_a_scheduler_that_dies_is_one_line(scheduler, retint_command, monkeypatch):
    for worker in scheduler.workers.values():
        worker.kill()
    monkeypatch.setattr("retint.jobs.cluster.announce", lambda _: scheduler.scheduler.kill())
    ran = retint_command("colorize", "in", "-o", "out", "--scheduler", scheduler.address)
    [line] = ran.err.splitlines()
    assert (ran.status, "is gone" in line) == (1, True)


def test_a_wrong_address_and_a_missing_extra(retint_command, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("retint.jobs.cluster.CONNECT_SECONDS", 0.2)

    def refusal(address):
        ran = retint_command("audit", "faces", "-o", "out", "--scheduler", address)
        [line] = ran.err.splitlines()
        assert (ran.status, os.path.exists("out")) == (2, False)
        return line

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert "no Dask scheduler answers" in refusal(address)
        assert "tcp://HOST:8786" in refusal(f"http://{address}")
        assert "tcp://HOST:8786" in refusal("")
        monkeypatch.delitem(sys.modules, "retint.jobs.cluster")
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "'cluster' extra" in refusal(address)
