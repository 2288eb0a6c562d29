"""Model terms: from a user's formula, or as many as the sample supports."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from math import prod
from typing import Any

import pandas as pd

from retint.audit.data.tables import folded
from retint.audit.names import FILE, MODEL
from retint.errors import UsageError, needs_extra

Term = tuple[str, ...]
# Labels are crossed only if each of their combinations has this many pictures.
FEWEST_IN_CELL = 3
HIGHEST_POWER = 6


def term_name(term: Term) -> str:
    return ":".join(term) or "(Intercept)"


def is_simple(term: Term) -> bool:
    """Whether the term has at most one label."""
    return len(set(term) - {MODEL}) < 2


def parts_of(term: Term) -> list[Term]:
    """The terms one order lower, without which this one has no meaning."""
    return [part for part in combinations(term, len(term) - 1) if part]


def parse(formula: str, factors: Sequence[str]) -> list[Term]:
    """Wilkinson notation, such as `(Age + Race) * Model`. lme4's `y ~` and `(1|id)` may stay."""
    with needs_extra("audit"):
        from formulaic import SimpleFormula
        from formulaic.errors import FormulaicError
        from formulaic.parser import DefaultFormulaParser

    fixed = re.sub(r"\+?\s*\(\s*1\s*\|[^)]*\)", "", formula.rpartition("~")[2])
    known = {folded(name): name for name in factors} | {"method": MODEL}
    parser = DefaultFormulaParser()
    try:
        _check_words(parser.get_tokens(fixed), known)
        parsed = SimpleFormula(parser.get_terms(fixed).root)
        written = [[known[folded(f.expr)] for f in t.factors] for t in parsed if str(t) != "1"]
    except (
        FormulaicError,
        SyntaxError,
        AttributeError,
        TypeError,
        ValueError,
        LookupError,
    ) as error:
        raise UsageError(f'{formula!r} is not a formula such as "Race*Model"') from error
    if len(written) in (0, len(list(parsed))):
        raise UsageError("the formula needs an intercept and at least one factor")
    order = list(dict.fromkeys(name for term in written for name in term))
    terms = list(dict.fromkeys(tuple(name for name in order if name in term) for term in written))
    for term in terms:
        if lacking := [part for part in parts_of(term) if part not in terms]:
            raise UsageError(
                f"the formula has {term_name(term)} without {term_name(lacking[0])}; cross with *"
            )
    return terms


def _check_words(tokens: Iterable[Any], known: Mapping[str, str]) -> None:
    """Before the formula is expanded, which takes time that doubles with each name or power."""
    powers = 1.0
    for token in tokens:
        if token.kind.value == "value":
            powers *= max(1, float(token.token))
        elif token.kind.value in ("name", "python") and folded(token.token) not in known:
            factors = ", ".join(dict.fromkeys(known.values()))
            raise UsageError(f"the formula names {token.token!r}; the factors are {factors}")
    if powers > HIGHEST_POWER:
        raise UsageError(f"the formula's powers are over {HIGHEST_POWER}; cross with *")


def supported(table: pd.DataFrame, labels: Sequence[str]) -> list[Term]:
    """Every crossing of the labels whose cells are all filled, each with and without Model."""
    pictures = table.drop_duplicates(FILE)
    levels = pictures[list(labels)].nunique()
    varied = [name for name in labels if levels[name] > 1]
    terms: list[Term] = [(name,) for name in varied]
    for order in range(2, len(varied) + 1):
        for term in combinations(varied, order):
            counts = pictures.groupby(list(term)).size()
            if len(counts) == prod(levels[list(term)]) and counts.min() >= FEWEST_IN_CELL:
                terms.append(term)
    if table[MODEL].nunique() > 1:
        terms += [(*term, MODEL) for term in [(), *terms]]
    return sorted(terms, key=len)
