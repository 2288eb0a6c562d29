"""The `retint` command. Commands import their work when they run, so that help is instant."""

import atexit
import gc
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from retint import __version__
from retint.cli import commands
from retint.cli.console import complain
from retint.errors import RetintError, UsageError, describe

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in pkgutil.iter_modules(commands.__path__):
    app.command()(getattr(import_module(f"{commands.__name__}.{module.name}"), module.name))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"retint {__version__}")
        raise typer.Exit


@app.callback()
def retint(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Color black-and-white photos, film and drawings."""


def _tune_process() -> None:
    """Settings that suit a short-lived program, and that a library must not impose."""
    # Retint's matrices are small and its own threads fill the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage; searching them takes a quarter of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 when done, 1 if some input failed, and 2 for wrong usage."""
    if arguments is None:
        _tune_process()
    try:
        app(arguments, prog_name="retint")
    except (RetintError, OSError, MemoryError) as error:
        where = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
        complain(f"error: {where}{describe(error)}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
