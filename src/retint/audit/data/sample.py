"""Draws a seeded, balanced sample, replacing the pictures that cannot be used."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from retint.audit.data.dataset import (
    COLORIZED,
    DUPLICATE,
    MONOCHROME,
    NOT_DRAWN,
    SAMPLED,
    STATUS,
    UNREADABLE,
    Dataset,
    InventedColorError,
)
from retint.audit.names import FILE, UNLABELED, in_order
from retint.color.monochrome import is_monochrome
from retint.color.pixels import Pixels
from retint.errors import InputError, describe
from retint.jobs.runner import Runner
from retint.parallel import Progress

# Without --per-group, a cell with fewer pictures than this is named as thin.
THIN = 5


@dataclass(frozen=True)
class Sample:
    """`table` is the data set's, with each picture's fate. `digests` are of the sampled pixels."""

    table: pd.DataFrame
    digests: dict[str, str]
    unreadable: dict[str, str]
    thin_cells: dict[str, int]


def pixel_digest(pixels: Pixels) -> str:
    return hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).hexdigest()


def lottery(seed: int, name: str) -> bytes:
    """A random key that depends on neither the table's order nor the other pictures."""
    return hashlib.sha256(f"{seed} {name}".encode()).digest()


def draw(
    dataset: Dataset, per_group: int | None, seed: int, runner: Runner, show: Progress
) -> Sample:
    """Take `per_group` pictures from each cell of the crossed labels, or all that it has."""
    table = dataset.table.copy()
    cells = table[dataset.factors].fillna(UNLABELED).assign(_="")
    cell = cells.groupby(list(cells.columns)).ngroup()
    shuffled = table[FILE].map(lambda name: lottery(seed, name)).sort_values().index
    digests: dict[str, str] = {}
    unreadable: dict[str, str] = {}

    def examine(name: str) -> tuple[str, str]:
        try:
            pixels = dataset.original(name)
        except InventedColorError:
            return COLORIZED, ""
        except (InputError, OSError, MemoryError) as error:
            return UNREADABLE, describe(error)
        return (MONOCHROME, "") if is_monochrome(pixels) else (SAMPLED, pixel_digest(pixels))

    while True:
        open_rows = shuffled[table[STATUS][shuffled].isin((SAMPLED, NOT_DRAWN))]
        places = cell[open_rows].groupby(cell).cumcount()
        wanted = open_rows[places < (per_group or len(table))]
        names = table[FILE][wanted[table[STATUS][wanted] == NOT_DRAWN].sort_values()]
        if names.empty:
            break
        fates = []
        for name, (fate, detail) in zip(names, runner.map(examine, names), strict=True):
            if fate == UNREADABLE:
                unreadable[name] = detail
            elif fate == SAMPLED and digests.setdefault(detail, name) != name:
                fate = DUPLICATE
            fates.append(fate)
            show("Checking pictures", len(fates), len(names))
        table.loc[names.index, STATUS] = fates
    by_name = {name: digest for digest, name in digests.items()}
    sampled = {name: by_name[name] for name in table[FILE][table[STATUS] == SAMPLED]}
    return Sample(
        table, sampled, unreadable, _thin_cells(table, dataset.factors, per_group or THIN)
    )


def _thin_cells(table: pd.DataFrame, factors: list[str], enough: int) -> dict[str, int]:
    if not factors:
        return {}
    levels = {name: pd.CategoricalDtype(in_order(name, table[name].dropna())) for name in factors}
    sampled = table[table[STATUS] == SAMPLED].astype(levels)
    counts = sampled.groupby(factors, observed=False).size().reset_index().to_numpy()
    return {", ".join(row[:-1]): int(row[-1]) for row in counts if row[-1] < enough}


def census(table: pd.DataFrame, factors: list[str], no_skin: Collection[str]) -> pd.DataFrame:
    """For each group, how many pictures the data set lists and what became of them."""
    fates = pd.get_dummies(table[STATUS], dtype=int)
    fates = fates[sorted(fates.columns, key=lambda fate: fate != SAMPLED)]
    fates.insert(0, "listed", 1)
    fates["no skin found"] = fates[SAMPLED] * table[FILE].isin(no_skin)
    blocks = {"All": fates.sum().to_frame("All").T}
    for name in factors:
        counts = fates.groupby(table[name].fillna(UNLABELED)).sum()
        blocks[name] = counts.loc[in_order(name, counts.index)]
    return pd.concat(blocks, names=["factor", "group"]).reset_index()
