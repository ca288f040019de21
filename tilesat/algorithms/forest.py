"""Breadth-first spanning forests of a graph whose edges have numbers, and may be parallel."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from tilesat.model.arrays import Array


def forest(tail: Array, head: Array, usable: Array, roots: Iterable[int]) -> list[Array]:
    """Return the arcs that first reach each node from the roots, as an array for each distance.

    Arc i leads from ``tail[i]`` to ``head[i]``, and is taken only if ``usable[i]`` is true.

    >>> tail, head = np.array([0, 0, 1, 2]), np.array([1, 2, 3, 3])
    >>> [arcs.tolist() for arcs in forest(tail, head, np.ones(4, bool), [0])]
    [[0, 1], [2]]
    """
    tails, heads = tail.tolist(), head.tolist()
    arcs_from = defaultdict(list)
    for arc in np.flatnonzero(usable).tolist():
        arcs_from[tails[arc]].append(arc)
    frontier = list(roots)
    reached = set(frontier)
    levels: list[Array] = []
    while True:
        level = []
        for node in frontier:
            for arc in arcs_from[node]:
                if heads[arc] not in reached:
                    reached.add(heads[arc])
                    level.append(arc)
        if not level:
            return levels
        levels.append(np.array(level))
        frontier = [heads[arc] for arc in level]
