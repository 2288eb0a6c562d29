"""The multiway cut of Sýkora, Dingliana and Collins (2009), as a sequence of minimum cuts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retint.lineart.grid import PAPER, UNKNOWN, Labels, Mask
from retint.lineart.loops import join

Weights = NDArray[np.float64]
# The solver takes whole numbers.
_UNITS = 100_000


@dataclass(frozen=True)
class Ties:
    """Each `node` costs its `weight` unless it ends up with its `label`."""

    node: Labels
    label: Labels
    weight: Weights

    def __getitem__(self, chosen: Mask) -> Ties:
        return Ties(self.node[chosen], self.label[chosen], self.weight[chosen])

    def __add__(self, other: Ties) -> Ties:
        return Ties(
            np.concatenate([self.node, other.node]),
            np.concatenate([self.label, other.label]),
            np.concatenate([self.weight, other.weight]),
        )


def multiway_cut(count: int, pairs: Labels, cost: Weights, ties: Ties) -> Labels:
    """Label `count` nodes so that the broken ties and the `pairs` that differ cost little.

    Each label in turn, the most strongly tied first, is cut from all the others and leaves the
    graph. Any part that is then tied to a single label takes it without a cut.
    """
    labels = np.full(count, UNKNOWN, np.int32)
    for label in np.argsort(-np.bincount(ties.label, ties.weight), kind="stable").tolist():
        part = join(count, pairs)
        lowest, highest = np.full(count, np.iinfo(np.int32).max), np.full(count, UNKNOWN)
        np.minimum.at(lowest, part[ties.node], ties.label)
        np.maximum.at(highest, part[ties.node], ties.label)
        settled = (lowest == highest)[part]
        labels[settled] = highest[part[settled]]

        contested = np.isin(part, part[ties.node[ties.label == label]]) & ~settled
        if contested.any():
            inner = contested[pairs[:, 0]]
            won = _minimum_cut(count, pairs[inner], cost[inner], ties[contested[ties.node]], label)
            labels[won] = label
        undecided = labels == UNKNOWN
        inner = undecided[pairs[:, 0]] & undecided[pairs[:, 1]]
        pairs, cost = pairs[inner], cost[inner]
        ties = ties[undecided[ties.node] & (ties.label != label)]
        if not len(ties.node):
            break
    return labels


def _minimum_cut(count: int, pairs: Labels, cost: Weights, ties: Ties, label: int) -> Labels:
    """The nodes on the side of `label`."""
    from ortools.graph.python.max_flow import SimpleMaxFlow

    source, sink, own = count, count + 1, ties.label == label
    tails = np.concatenate([*pairs.T, np.where(own, source, ties.node), [source]])
    heads = np.concatenate([*pairs.T[::-1], np.where(own, ties.node, sink), [sink]])
    capacities = np.ceil(np.concatenate([cost, cost, ties.weight, [0]]) * _UNITS)
    network = SimpleMaxFlow()
    network.add_arcs_with_capacity(
        tails.astype(np.int32), heads.astype(np.int32), capacities.astype(np.int64)
    )
    network.solve(source, sink)
    side = np.array(network.get_source_side_min_cut(), np.int32)
    return side[side < count]


def adopt(labels: Labels, pairs: Labels, cost: Weights) -> Labels:
    """Give each unlabeled group of nodes the label that it would cost most to be cut from."""
    unknown = labels == UNKNOWN
    group = join(len(labels), pairs[unknown[pairs].all(axis=1)])
    both_ways, cost = np.concatenate([pairs, pairs[:, ::-1]]), np.tile(cost, 2)
    offers = unknown[both_ways[:, 0]] & ~unknown[both_ways[:, 1]]
    takers, givers = both_ways[offers].T
    taker, label, bond = totals(group[takers], labels[givers], cost[offers])
    best = np.full(len(labels), PAPER, np.int32)
    order = np.argsort(bond, kind="stable")
    best[taker[order]] = label[order]
    return np.where(unknown, best[group], labels)


def totals(first: Labels, second: Labels, weights: Weights) -> tuple[Labels, Labels, Weights]:
    """Each distinct pair of `first` and `second`, and the sum of its weights."""
    keys, which = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)
    sums = np.bincount(which, weights).astype(float)
    return (keys >> 32).astype(np.int32), keys.astype(np.int32), sums
