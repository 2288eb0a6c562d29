"""Each method's fooling rate, with an interval that allows for repeated judges and pictures."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from retint.studio.trial.answers import Answer

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    """`rate` is 0.5 for a method that cannot be told from real; `low` to `high` is a 95% range."""

    method: str
    answers: int
    judges: int
    rate: float
    low: float
    high: float


def fooling_rates(answers: Sequence[Answer]) -> list[Rate]:
    """The best method first. Practice does not count."""
    counted = [answer for answer in answers if not answer.practice]
    methods = sorted({answer.method for answer in counted})
    rates = (_rate([answer for answer in counted if answer.method == name]) for name in methods)
    return sorted(rates, key=lambda rate: -rate.rate)


def _rate(answers: Sequence[Answer]) -> Rate:
    fooled = [answer.fooled for answer in answers]
    judges, pictures = [a.judge for a in answers], [a.picture for a in answers]
    # Judges and pictures are crossed, so what each adds to the variance adds up.
    inflation = design_effect(fooled, judges) + design_effect(fooled, pictures) - 1
    rate = sum(fooled) / len(fooled)
    interval = wilson(rate, len(fooled) / inflation)
    return Rate(answers[0].method, len(answers), len(set(judges)), rate, *interval)


def design_effect(outcomes: Sequence[bool], clusters: Sequence[str]) -> float:
    """The cluster-robust variance of the mean over its binomial variance, and at least 1."""
    rate, count = sum(outcomes) / len(outcomes), len(set(clusters))
    if count < 2 or rate in (0, 1):
        return 1.0
    sizes = Counter(clusters)
    hits = Counter(cluster for cluster, hit in zip(clusters, outcomes, strict=True) if hit)
    squares = sum((hits[cluster] - rate * size) ** 2 for cluster, size in sizes.items())
    return max(1.0, count / (count - 1) * squares / (len(outcomes) * rate * (1 - rate)))


def wilson(rate: float, count: float) -> tuple[float, float]:
    """Wilson's 95% score interval for a proportion."""
    weight = Z**2 / count
    middle = (rate + weight / 2) / (1 + weight)
    half = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return max(0.0, middle - half), min(1.0, middle + half)
