"""The output folder. It records which files are Retint's, and replaces no others."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from retint.audit.analysis import Audit
from retint.audit.report.page import render
from retint.errors import UsageError, needs_extra
from retint.media.files import atomic

MANIFEST, FORMAT = "retint-audit.json", 1
REPORT, TRACE, FIGURES = "report.html", "trace.nc", "figures"
TABLES = (
    "summary", "skin", "gaps", "disparity", "tests", "coefficients", "effects", "estimates",
    "covariances", "multivariate_tests", "dataset", "failures", "drift",
)  # fmt: skip
_POSTERIOR_TABLES = {"bayes_effects.csv": "effects", "bayes_covariances.csv": "covariances"}
ANALYSIS_FILES = (*(f"{name}.csv" for name in TABLES), *_POSTERIOR_TABLES, REPORT, TRACE)
_FORMULA = r"(?s)^([=+\-@\t\r].*)"


class OutputFolder:
    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise UsageError(f"{path} is a file; -o names a folder")
        self.path = path
        self._ours = _recorded(path / MANIFEST)

    def check(self, names: Collection[str]) -> None:
        for name in names:
            if name not in self._ours and (self.path / name).exists():
                raise UsageError(
                    f"{self.path / name} is not from Retint's audit; choose another folder"
                )

    def claim(self, *names: str) -> None:
        """Record the names before their files are written, so that no interruption disowns one."""
        self.check(names)
        self._record(self._ours | set(names))

    def write(self, files: dict[str, bytes]) -> None:
        self.claim(*files)
        for name, content in files.items():
            with atomic(self.path / name) as partial:
                partial.write_bytes(content)

    def save_analysis(self, audit: Audit, plot: Sequence[str], figure_format: str | None) -> None:
        page, figures = render(audit, plot, figure_format)
        tables = {f"{name}.csv": getattr(audit, name) for name in TABLES}
        if audit.posterior:
            tables |= {
                name: getattr(audit.posterior, part) for name, part in _POSTERIOR_TABLES.items()
            }
        kept = {n: t for n, t in tables.items() if len(t) or n in ("tests.csv", "coefficients.csv")}
        files = {name: csv_bytes(table) for name, table in kept.items()}
        files |= {f"{FIGURES}/{name}": content for name, content in figures.items()}
        self.write(files | {REPORT: page.encode()})
        current = {*files, REPORT}
        if audit.posterior:
            with needs_extra("audit"):
                from retint.audit.stats.trace import write_trace

            self.claim(TRACE)
            write_trace(self.path / TRACE, audit.posterior)
            current.add(TRACE)
        # An earlier analysis's files would pass for this one's.
        present = {
            *ANALYSIS_FILES,
            *(f"{FIGURES}/{p.name}" for p in self.path.glob(f"{FIGURES}/*")),
        }
        stale = self._ours & present - current
        for name in stale:
            (self.path / name).unlink(missing_ok=True)
        self._record(self._ours - stale)

    def _record(self, names: set[str]) -> None:
        self._ours = names
        with atomic(self.path / MANIFEST) as partial:
            partial.write_text(json.dumps({"format": FORMAT, "files": sorted(names)}, indent=1))


def _recorded(manifest: Path) -> set[str]:
    if not manifest.exists():
        return set()
    try:
        return set(map(str, json.loads(manifest.read_bytes())["files"]))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UsageError(f"{manifest} is damaged; choose another folder") from error


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.replace(_FORMULA, r"'\1", regex=True)
    safe.columns = safe.columns.str.replace(_FORMULA, r"'\1", regex=True)
    return bytes(safe.to_csv(index=False, lineterminator="\n").encode())
