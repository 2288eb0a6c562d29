"""Real processes are stopped while they write, and the same command then finishes the job."""

import errno
import os
import signal
import subprocess
import sys

import pytest
from video.films import packets

from retint.video import plan

pytest.importorskip("resource")

# The fault strikes when the second file of a kind is written, but is not yet in its place.
STRUCK = """
import itertools, os, pathlib, resource, sys
from retint.cli.main import main
from retint.video import plan

fault, kind = int(sys.argv[1]), sys.argv[2]
plan.LONGEST_STRETCH = plan.SHORTEST_PART = 12
replace, count = pathlib.Path.replace, itertools.count(1)

def struck(partial, target):
    if target.match(kind) and next(count) == 2:
        os.kill(os.getpid(), fault) if fault else resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))
    return replace(partial, target)

pathlib.Path.replace = struck
if sys.argv[3] == "audit":
    from retint.audit.scoring import journal
    journal.SAVE_SECONDS = -1
main(sys.argv[3:])
"""
FULL_DISK = 0
WORK = {
    "photos": ("out/*", "colorize", "in"),
    "film": ("part-*", "colorize", "reel.mkv"),
    "audit": ("part-*", "audit", "faces"),
}


@pytest.fixture(scope="module")
def unbroken():
    return {}


@pytest.mark.parametrize("fault", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, FULL_DISK])
@pytest.mark.parametrize("work", WORK)
def test_no_partial_output_and_the_rerun_finishes(
    archive, retint_command, contents, unbroken, monkeypatch, work, fault
):
    monkeypatch.setattr(plan, "LONGEST_STRETCH", 12)
    monkeypatch.setattr(plan, "SHORTEST_PART", 12)
    monkeypatch.setattr("retint.audit.outputs.render", lambda *_: ("", {}))
    monkeypatch.setattr("retint.audit.scoring.run.add_examples", lambda *_: None)

    def results(folder):
        """Matroska files have random identifiers, and the journal's parts random names."""
        return {
            name: packets(archive / folder / name, "video") if name == "reel.mkv" else content
            for name, content in contents(archive / folder).items()
            if not name.startswith((".", "journal/"))
        }

    kind, *command = WORK[work]
    if work not in unbroken:
        retint_command(*command, "-o", "whole")
        unbroken[work] = results("whole")
    ran = subprocess.run(
        [sys.executable, "-B", "-c", STRUCK, str(int(fault)), kind, *command, "-o", "out"],
        capture_output=True,
        text=True,
        # A shell's background job would inherit its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert ran.returncode == {FULL_DISK: 1, signal.SIGKILL: -fault}.get(fault, 128 + fault)
    assert "Traceback" not in ran.stderr
    left = results("out")
    left.pop("retint-audit.json", None)
    assert left.items() <= unbroken[work].items()
    unfinished = [path for path in (archive / "out").rglob(".*") if path.is_file()]
    assert bool(unfinished) == (fault == signal.SIGKILL)

    again = retint_command(*command, "-o", "out")
    assert (again.status, results("out")) == (0, unbroken[work])
    assert not list((archive / "out").rglob(".*"))
    assert work != "film" or "done by an earlier run" in again.out


def test_a_full_disk_ends_a_folder_at_once(archive, retint_command, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    ran = retint_command("colorize", "in", "-o", "out")
    first, last = ran.err.splitlines()
    assert (ran.status, "0.png" in first, "the disk is full" in last) == (1, True, True)
    assert os.listdir("out") == []
