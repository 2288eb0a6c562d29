"""Decides which files to color, and where each result goes."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from retint.errors import InputError, UsageError
from retint.media import formats
from retint.media.files import walk
from retint.media.read import StillFile
from retint.media.video_formats import (
    VIDEO_SUFFIXES,
    Codec,
    check_output,
    choose_codec,
    default_suffix,
    is_video,
)

SUFFIXES = formats.READ_SUFFIXES | VIDEO_SUFFIXES


@dataclass(frozen=True)
class Job:
    """`scanned` says that the source was found in a folder, not named by the user."""

    source: Path
    target: Path
    scanned: bool

    @property
    def is_film(self) -> bool:
        return is_video(self.source)


def identity(path: Path) -> str:
    """Equal for two paths that could be one file, on disks that ignore case too."""
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


def names_a_file(inputs: Sequence[Path], output: Path) -> bool:
    """Whether `-o` names one result, as opposed to a folder for the results."""
    if output.is_dir():
        return False
    if len(inputs) == 1 and not inputs[0].is_dir():
        return bool(output.suffix)
    if output.exists() or output.suffix.lower() in SUFFIXES:
        raise UsageError(f"with several inputs, -o must be a folder, not {output}")
    return False


def plan(inputs: Sequence[Path], output: Path | None, codec: Codec | None = None) -> list[Job]:
    """One job for each distinct source. No two jobs share a target."""
    if output and names_a_file(inputs, output):
        if is_video(inputs[0]):
            check_output(output, codec)
        else:
            formats.output_format(output)
        return [Job(inputs[0], output, scanned=False)]
    jobs: dict[str, Job] = {}
    for source, folder, scanned in _sources(inputs, output):
        beside = identity(folder) == identity(source.parent)
        suffix = _film_suffix(source, codec) if is_video(source) else _suffix(source)
        name = source.stem + ("-color" if beside else "") + suffix
        key = os.path.join(os.path.realpath(source.parent), source.name)
        jobs.setdefault(key, Job(source, folder / name, scanned))
    return _separated(list(jobs.values()))


def _sources(inputs: Sequence[Path], output: Path | None) -> Iterator[tuple[Path, Path, bool]]:
    """Each source, the folder for its result, and whether a scan found it."""
    for given in inputs:
        if not given.is_dir():
            yield given, output or given.parent, False
            continue
        mirror = output / given.resolve().name if output and len(inputs) > 1 else output or given
        for source in walk(given, SUFFIXES):
            yield source, mirror / source.parent.relative_to(given), True


def _suffix(source: Path) -> str:
    if source.suffix.lower() in formats.WRITTEN:
        return source.suffix
    if source.suffix.lower() not in formats.HEIC_SUFFIXES:
        return f"{source.suffix}.png"
    try:
        file = StillFile(source)
    except (InputError, OSError):
        return ".jpg"  # The job itself reports the fault.
    return ".tif" if file.metadata.bits > 8 or file.has_alpha else ".jpg"


def _film_suffix(source: Path, codec: Codec | None) -> str:
    from retint.media.video_read import Film

    try:
        bits = Film(source).signal.bits
    except (InputError, OSError):
        bits = 8  # The job itself reports the fault.
    return default_suffix(source, choose_codec(codec, bits))


def _separated(jobs: list[Job]) -> list[Job]:
    """Number the targets that clash. A source that keeps its format keeps the plain name."""
    wanted = {identity(job.target) for job in jobs}
    taken: set[str] = set()
    for index in sorted(
        range(len(jobs)), key=lambda i: jobs[i].source.suffix != jobs[i].target.suffix
    ):
        job = jobs[index]
        if identity(job.target) in taken:
            numbered = (job.target.with_stem(f"{job.target.stem}-{n}") for n in count(2))
            target = next(path for path in numbered if identity(path) not in wanted)
            wanted.add(identity(target))
            jobs[index] = Job(job.source, target, job.scanned)
        taken.add(identity(jobs[index].target))
    return jobs
