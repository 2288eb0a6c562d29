"""The errors that Retint reports to people in one line."""

from collections.abc import Iterator
from contextlib import contextmanager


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
        raise UsageError(
            f"this needs the '{extra}' extra ({error.name} is missing); "
            f"in Retint's folder, run: pip install '.[{extra}]'"
        ) from error


def describe(error: RetintError | OSError | MemoryError) -> str:
    """The cause, in one line."""
    if isinstance(error, MemoryError):
        return "not enough memory"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return " ".join(str(error).split())
