"""`retint colorize PROJECT`."""

from pathlib import Path

from typer import Context

from retint.cli.batch import run_batch
from retint.cli.projects import Replay
from retint.errors import UsageError

ALLOWED = ("inputs", "output", "force", "codec")


def replay(
    context: Context, inputs: list[Path], output: Path | None, codec: str | None, *, force: bool
) -> None:
    """A project holds all its own guidance, so any more is an error and is not ignored."""
    if len(inputs) > 1:
        raise UsageError("a project is replayed by itself, with no other input")
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if option.name not in ALLOWED and source and source.name != "DEFAULT":
            raise UsageError(f"a project holds its own settings; leave out {option.opts[0]}")
    project = Replay.of(inputs[0], force=force, codec=codec)
    run_batch(project, project.plan(output))
