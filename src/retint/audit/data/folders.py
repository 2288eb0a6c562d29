"""Finds the picture that a name means, in a folder."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from retint.audit.data.clips import AUDITED_SUFFIXES
from retint.errors import InputError, UsageError
from retint.media.files import walk


class Folder:
    """The pictures and clips below `root` by relative name, apart from `ignored` folders.

    A file stands for a folder that holds only it.
    """

    def __init__(self, root: Path, ignored: Sequence[Path] = ()) -> None:
        if not root.exists():
            raise UsageError(f"{root} does not exist")
        self.root = (root if root.is_dir() else root.parent).resolve()
        paths = walk(self.root, AUDITED_SUFFIXES) if root.is_dir() else [self.root / root.name]
        inside = [path.resolve() for path in ignored if self.root in path.resolve().parents]
        self.files = {
            os.fsencode(path.relative_to(self.root).as_posix()).decode(
                errors="backslashreplace"
            ): path
            for path in paths
            if not any(map(path.is_relative_to, inside))
        }
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for name in self.files:
            self._by_stem[_bare(posixpath.basename(_plain(name)))].append(name)

    def counterpart(self, name: str) -> Path | None:
        """The file at the same relative path as `name`, whatever its extension."""
        plain, bare = _plain(name), _bare(_plain(name))
        near = self._by_stem.get(posixpath.basename(bare), [])
        # `retint colorize` adds -color, and exports keep `a.jpg` apart from `a.png` as `a.jpg.png`.
        near = near + self._by_stem.get(f"{posixpath.basename(bare)}-color", [])
        for found in (
            [n for n in near if _plain(n).startswith(f"{plain}.")],
            [n for n in near if _plain(n) == plain],
            [n for n in near if _bare(_plain(n)) == bare],
            [n for n in near if _bare(_plain(n)) == f"{bare}-color"],
        ):
            if len(found) > 1:
                raise InputError(f"both {found[0]} and {found[1]} match it")
            if found:
                return self.files[found[0]]
        return None

    def named(self, written: str, *, anywhere: bool = False) -> list[str]:
        """The files that a table's cell can mean: its path ends theirs, or theirs ends its.

        With `anywhere`, folders do not count.
        """
        if written in self.files:
            return [written]
        plain = _plain(written)
        near = self._by_stem.get(_bare(posixpath.basename(plain)), [])
        wanted = f"/{_bare(plain).lstrip('/')}"
        found = [
            name
            for name in near
            if anywhere
            or _bare(_plain(f"{self.root.as_posix()}/{name}")).endswith(wanted)
            or wanted.endswith(_bare(_plain(f"/{self.root.name}/{name}")))
            or ("/" in name and wanted.endswith(_bare(_plain(f"/{name}"))))
        ]
        return [name for name in found if _plain(name).endswith(plain[-4:])] or found


def _bare(plain: str) -> str:
    stem, suffix = posixpath.splitext(plain)
    return _bare(stem) if suffix in AUDITED_SUFFIXES else plain


def _plain(name: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/").casefold())
