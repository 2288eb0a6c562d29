"""Decides which files to color, and where each result goes.

It holds only names, and makes each job when it is asked for, so that a large archive starts soon.
"""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path

from retint.errors import InputError, UsageError
from retint.media import formats
from retint.media.files import Missed, walk_folders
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


@dataclass
class _Group:
    """Files of one `folder`. Their results go in `home`, as STEM + `ending` unless `renamed`."""

    folder: Path
    names: list[str]
    home: Path
    ending: str
    scanned: bool
    are_films: bool
    renamed: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """One job for each distinct source. No two jobs share a target."""

    groups: list[_Group]
    codec: Codec | None
    missed: Missed = field(default_factory=Missed)

    def __len__(self) -> int:
        return sum(len(group.names) for group in self.groups)

    def __iter__(self) -> Iterator[Job]:
        for group in self.groups:
            for name in group.names:
                target = group.renamed.get(name) or _result_name(group, name, self.codec)
                yield Job(group.folder / name, group.home / target, group.scanned)

    @property
    def stills(self) -> Plan:
        return Plan([group for group in self.groups if not group.are_films], self.codec)

    @property
    def films(self) -> Plan:
        return Plan([group for group in self.groups if group.are_films], self.codec)

    @property
    def named(self) -> list[Path]:
        """The sources that the user named."""
        return [g.folder / name for g in self.groups if not g.scanned for name in g.names]


def folded(name: str) -> str:
    """Equal for two names that could be one file's, on disks that ignore case too."""
    return unicodedata.normalize("NFC", name).casefold()


def names_a_file(inputs: Sequence[Path], output: str | Path) -> bool:
    """Whether `-o` names one result, and not a folder. Only as typed does it keep a last slash."""
    if os.path.isdir(output) or os.fspath(output).endswith(("/", os.sep)):
        return False
    if len(inputs) == 1 and not inputs[0].is_dir():
        return bool(Path(output).suffix)
    if os.path.exists(output) or Path(output).suffix.lower() in SUFFIXES:
        raise UsageError(f"with several inputs, -o must be a folder, not {output}")
    return False


def plan(inputs: Sequence[Path], output: str | Path | None, codec: Codec | None = None) -> Plan:
    if not (output and names_a_file(inputs, output)):
        missed = Missed()
        groups = list(_groups(inputs, Path(output) if output else None, missed))
        _separate(groups, codec)
        return Plan(groups, codec, missed)
    [source], target = inputs, Path(output)
    if is_video(source):
        check_output(target, codec)
    else:
        formats.output_format(target)
    named = {source.name: target.name}
    only = _Group(source.parent, [source.name], target.parent, "", False, is_video(source), named)
    return Plan([only], codec)


def _groups(inputs: Sequence[Path], output: Path | None, missed: Missed) -> Iterator[_Group]:
    real = cache(os.path.realpath)
    seen: dict[str, set[str]] = defaultdict(set)
    for folder, found, home, scanned in _listings(inputs, output, missed):
        known = seen[real(folder)]
        kinds: dict[bool, list[str]] = defaultdict(list)
        for name in found:
            if name not in known:
                kinds[name[name.rfind(".") :].lower() in VIDEO_SUFFIXES].append(name)
        known.update(found)
        ending = "-color" if folded(real(home)) == folded(real(folder)) else ""
        for are_films, names in kinds.items():
            yield _Group(folder, names, home, ending, scanned, are_films)


def _listings(
    inputs: Sequence[Path], output: Path | None, missed: Missed
) -> Iterator[tuple[Path, list[str], Path, bool]]:
    """A folder, names in it, the folder for their results, and whether a scan found them."""
    for given in inputs:
        if not given.is_dir():
            yield given.parent, [given.name], output or given.parent, False
            continue
        mirror = output / given.resolve().name if output and len(inputs) > 1 else output or given
        for parent, names in walk_folders(given, SUFFIXES, missed):
            yield Path(parent), names, mirror / Path(parent).relative_to(given), True


def _result_stem(group: _Group, name: str) -> str:
    """An unknown suffix stays, and `.png` follows it."""
    stem, suffix = os.path.splitext(name)
    return stem + group.ending + ("" if group.scanned or suffix.lower() in SUFFIXES else suffix)


def _result_name(group: _Group, name: str, codec: Codec | None) -> str:
    suffix = os.path.splitext(name)[1]
    if group.are_films:
        suffix = _film_suffix(group.folder / name, codec)
    elif suffix.lower() in formats.HEIC_SUFFIXES:
        suffix = _heic_suffix(group.folder / name)
    elif suffix.lower() not in formats.WRITTEN:
        suffix = ".png"
    return _result_stem(group, name) + suffix


def _heic_suffix(source: Path) -> str:
    try:
        return StillFile(source).usual_suffix
    except InputError, OSError:
        return ".jpg"  # The job itself reports the fault.


def _film_suffix(source: Path, codec: Codec | None) -> str:
    from retint.media.video_read import Film

    try:
        bits = Film(source).signal.bits
    except InputError, OSError:
        bits = 8  # The job itself reports the fault.
    return default_suffix(source, choose_codec(codec, bits))


def _separate(groups: Sequence[_Group], codec: Codec | None) -> None:
    """Number the targets that clash. A source that keeps its format keeps the plain name."""
    real = cache(os.path.realpath)
    homes: dict[tuple[str, bool], list[_Group]] = defaultdict(list)
    for group in groups:
        homes[folded(real(group.home)), group.are_films].append(group)
    for sharing in homes.values():
        stems = Counter(folded(_result_stem(g, name)) for g in sharing for name in g.names)
        if stems.total() == len(stems):
            continue
        namesakes = [
            (group, name, *os.path.splitext(_result_name(group, name, codec)))
            for group in sharing
            for name in group.names
            if stems[folded(_result_stem(group, name))] > 1
        ]
        taken: set[str] = set()
        numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        for group, name, stem, suffix in sorted(namesakes, key=lambda n: not n[1].endswith(n[3])):
            if (wanted := folded(stem + suffix)) in taken:
                numbered = (f"{stem}-{number}" for number in numbers[wanted])
                stem = next(each for each in numbered if folded(each) not in stems)
            taken.add(wanted)
            group.renamed[name] = stem + suffix
