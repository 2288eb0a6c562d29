"""`retint colorize PROJECT`."""

from functools import partial
from pathlib import Path

from typer import Context

from retint.batch.replay import Replay
from retint.cli.batch import run_batch
from retint.errors import UsageError
from retint.methods.device import on_device

ALLOWED = ("inputs", "output", "force", "codec", "device")


def replay(
    context: Context,
    inputs: list[Path],
    output: str | None,
    codec: str | None,
    *,
    force: bool,
    device: str | None,
) -> None:
    """A project holds all its own guidance, so any more is an error and is not ignored."""
    if len(inputs) > 1:
        raise UsageError("a project is replayed by itself, with no other input")
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if option.name not in ALLOWED and source and source.name != "DEFAULT":
            raise UsageError(f"a project holds its own settings; leave out {option.opts[0]}")
    project = Replay.of(inputs[0], force=force, codec=codec)
    jobs = project.plan(output)
    with on_device(device):
        run_batch(partial(project.run, jobs), len(jobs))
