"""The errors that Retint reports to people in one line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec


class RetintError(Exception):
    """Something that the user can put right; the message names the cause."""


class InputError(RetintError):
    """One input cannot be processed. The rest of a batch goes on."""


class UsageError(RetintError):
    """The request is wrong whatever the input."""


class AlreadyColorError(InputError):
    """The input has real color, and recoloring was not asked for."""

    def __init__(self) -> None:
        super().__init__("already in color; use --recolor to replace its colors")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into a line with the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        # Retint is on no index. Asked for by name, the installed copy stays and gains the extra.
        command = install_command(f'"retint[{extra}]"')
        raise UsageError(
            f"this needs the '{extra}' extra ({error.name} is missing); run: {command}"
        ) from error


def install_command(requirement: str) -> str:
    """The command that installs into this very environment. Those that uv makes have no pip."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    installer = f"{python} -m pip install" if find_spec("pip") else f"uv pip install -p {python}"
    return f"{installer} {requirement}"


def describe(error: RetintError | OSError | MemoryError) -> str:
    """The cause, in one line."""
    if isinstance(error, MemoryError):
        return "not enough memory"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return " ".join(str(error).split())
