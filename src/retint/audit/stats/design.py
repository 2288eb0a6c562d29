"""The design matrix of crossed factors, held for its distinct cells and not for each row."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg, sparse

from retint.audit.names import FILE, MODEL, in_order
from retint.audit.stats.formula import Term, parts_of, term_name

Matrix = NDArray[np.float64]
Coding = Callable[[int], Matrix]
_DEPENDENT = 1e-9


def orthogonal(levels: int) -> Matrix:
    """Contrasts that sum to zero, scaled so that a balanced design has XᵀX = N·I."""
    return np.asarray(linalg.helmert(levels).T * np.sqrt(levels))


def against_first(levels: int) -> Matrix:
    """R's treatment contrasts."""
    return np.eye(levels)[:, 1:]


def is_full_rank(gram: Matrix) -> bool:
    try:
        return bool((np.diag(np.linalg.cholesky(gram)) ** 2 > _DEPENDENT * np.diag(gram)).all())
    except np.linalg.LinAlgError:
        return False


class Design:
    """The rows of `table` under those `terms` that they can estimate; the rest are `dropped`.

    A picture's rows share a random intercept. `terms` starts with the intercept, `()`.
    """

    def __init__(self, table: pd.DataFrame, terms: Sequence[Term]) -> None:
        factors = dict.fromkeys([*(name for term in terms for name in term), MODEL])
        self.levels = {name: in_order(name, table[name].unique()) for name in factors}
        codes = [pd.Index(levels).get_indexer(table[name]) for name, levels in self.levels.items()]
        self.method = codes[list(factors).index(MODEL)]
        cell = np.ravel_multi_index(codes, [len(levels) for levels in self.levels.values()])
        _, first, self.cell = np.unique(cell, return_index=True, return_inverse=True)
        self._codes = {name: code[first] for name, code in zip(factors, codes, strict=True)}
        self.picture = pd.factorize(table[FILE])[0]
        self.sizes = np.bincount(self.picture)
        self.terms = self._estimable(terms)
        self.dropped = [term for term in terms if term not in self.terms]
        self.cells = self.matrix(orthogonal)
        widths = [self._block(term, orthogonal).shape[1] for term in self.terms]
        ends = list(accumulate(widths))
        self.columns = {
            t: slice(e - w, e) for t, w, e in zip(self.terms, widths, ends, strict=True)
        }
        self.is_within = np.repeat([MODEL in term for term in self.terms], widths)
        self.df_between = len(self.sizes) - int((~self.is_within).sum())
        self.df_within = len(table) - len(self.sizes) - int(self.is_within.sum())

    @property
    def methods(self) -> int:
        return len(self.levels[MODEL])

    @property
    def is_complete(self) -> bool:
        return bool((self.sizes == self.methods).all())

    def matrix(self, coding: Coding) -> Matrix:
        return np.hstack([self._block(term, coding) for term in self.terms])

    def coefficient_names(self) -> list[str]:
        """As R names and orders them under treatment contrasts."""
        return [
            term_name(tuple(reversed(parts)))
            for term in self.terms
            for parts in product(*([f + level for level in self.levels[f][1:]] for f in term[::-1]))
        ]

    def effects(self, term: Term) -> tuple[list[Term], Matrix]:
        """A term's combinations of levels, and the map from its coefficients to their effects."""
        levels = [
            combination[::-1] for combination in product(*(self.levels[f] for f in term[::-1]))
        ]
        contrasts: Matrix = np.ones((1, 1))
        for name in term:
            contrasts = np.asarray(np.kron(orthogonal(len(self.levels[name])), contrasts))
        return levels, contrasts

    def marginal(self, chosen: Mapping[str, str]) -> Matrix:
        """The weights that give the mean at those levels, with all other levels counted equally."""
        weights = np.zeros(self.cells.shape[1])
        for term in self.terms:
            if set(term) <= chosen.keys():
                levels, effects = self.effects(term)
                weights[self.columns[term]] = effects[levels.index(tuple(chosen[f] for f in term))]
        return weights

    @cached_property
    def gram(self) -> Matrix:
        return np.asarray((self.cells.T * np.bincount(self.cell)) @ self.cells)

    @cached_property
    def grams_by_size(self) -> dict[int, Matrix]:
        """For the pictures with each count of rows, XᵀX of their mean rows, times that count."""
        return {
            size: self.cells.T @ ((members.T @ members) @ self.cells) / size
            for size, members in self._members.items()
        }

    def moments(self, y: Matrix) -> tuple[Matrix, dict[int, tuple[Matrix, Matrix]]]:
        """Xᵀy, and by count of rows the parts of Xᵀy and yᵀy that lie between pictures."""
        by_cell, by_picture = (_indicator(codes) @ y for codes in (self.cell, self.picture))
        between = {}
        for size, members in self._members.items():
            sums = by_picture[self.sizes == size]
            between[size] = self.cells.T @ (members.T @ sums) / size, sums.T @ sums / size
        return self.cells.T @ by_cell, between

    @cached_property
    def _members(self) -> dict[int, Any]:
        counts = sparse.csr_array((np.ones(len(self.cell)), (self.picture, self.cell)))
        return {int(size): counts[self.sizes == size] for size in np.unique(self.sizes)}

    def _block(self, term: Term, coding: Coding) -> Matrix:
        block = np.ones((self.cell.max() + 1, 1))
        for name in term:
            coded = coding(len(self.levels[name]))[self._codes[name]]
            block = (coded[:, :, None] * block[:, None, :]).reshape(len(block), -1)
        return block

    def _estimable(self, terms: Sequence[Term]) -> list[Term]:
        def fits(chosen: list[Term]) -> bool:
            cells = np.hstack([self._block(term, orthogonal) for term in chosen])
            return cells.shape[1] <= len(cells) and is_full_rank(cells.T @ cells)

        varied = [term for term in terms if all(len(self.levels[name]) > 1 for name in term)]
        if fits([(), *varied]):
            return [(), *varied]
        kept: list[Term] = [()]
        for term in varied:
            if all(part in kept for part in parts_of(term)) and fits([*kept, term]):
                kept.append(term)
        return kept


def _indicator(codes: NDArray[np.intp]) -> Any:
    return sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
