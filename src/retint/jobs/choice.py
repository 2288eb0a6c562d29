"""Turns `--scheduler` and `--device` into a runner."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from retint.errors import needs_extra
from retint.jobs.runner import Runner
from retint.methods.device import on_device


@contextmanager
def open_runner(
    scheduler: str | None, device: str | None, inputs: Sequence[Path], output: Path
) -> Iterator[Runner]:
    """A cluster's workers must see the `inputs`, and the folder of one `output` file."""
    if scheduler is None:
        with on_device(device):
            yield Runner()
        return
    with needs_extra("cluster"):
        from retint.jobs.cluster import open_cluster
    with open_cluster(scheduler, device, inputs, output) as cluster:
        yield cluster
