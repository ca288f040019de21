"""One column as a sparse linear map from counts of states to counts of states.

A column is crossed in *stages*, such as one a cell, and the map is kept in those factors: their
product can be far denser. Every state at every stage is a *node*, whose value is a weighted sum of
nodes of the stage before. The first nodes are the inputs, and the last the outputs.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.errors import Declined
from tilesat.model.arrays import Array, starts_of

#: Yields each state that can follow a state, with the number of ways in which it does.
Stage = Callable[[Any], Iterable[tuple[Any, int]]]
#: Counts by state. A state that is left out has none.
Counts = Mapping[Any, int]

MOST_NODES = 600_000
_WORD = 1 << 63


def _too_many(stages: Sequence[Stage]) -> Declined:
    reason = f"one column has over {MOST_NODES:,} states"
    return Declined(f"the frontier is {len(stages)} cells wide: {reason}" if stages[1:] else reason)


def cross(stages: Sequence[Stage], counts: Counts, mod: int | None) -> Counts:
    """Cross one column with dictionaries, which is quickest if no other column is like it."""
    nodes = 0
    for stage in stages:
        after: dict[Hashable, int] = defaultdict(int)
        for state, count in counts.items():
            for successor, ways in stage(state):
                after[successor] += count * ways
        counts = after
        nodes += len(counts)
        if nodes > MOST_NODES:
            raise _too_many(stages)
    return {state: kept for state, n in counts.items() if (kept := n % mod if mod else n)}


def explore(stages: Sequence[Stage], starts: Iterable[Hashable]) -> list[dict[Any, Counts]]:
    """Return, for each stage, the successors of each state that can get there from ``starts``."""
    found: list[dict[Any, Counts]] = [{} for _ in stages]
    fresh, nodes = list(starts), 0
    for stage, known in itertools.cycle(zip(stages, found, strict=True)):
        reached: list[Hashable] = []
        for state in fresh:
            if state not in known:
                successors: dict[Hashable, int] = {}
                for successor, ways in stage(state):
                    successors[successor] = successors.get(successor, 0) + ways
                known[state] = successors
                reached += successors
                nodes += 1
                if nodes > MOST_NODES:
                    raise _too_many(stages)
        if not reached:
            break
        fresh = reached
    return found


def _trimmed(found: list[dict[Any, Counts]], ends: Iterable[Hashable]) -> list[dict[Any, Counts]]:
    """Drop the states from which none of ``ends`` can be reached."""
    sources: list[dict[Hashable, list[Hashable]]] = [defaultdict(list) for _ in found]
    for index, known in enumerate(found):
        into = sources[(index + 1) % len(found)]
        for state, successors in known.items():
            for successor in successors:
                into[successor].append(state)
    live: list[dict[Any, Counts]] = [{} for _ in found]
    fresh, index = list(ends), 0
    while fresh:
        new = {state: found[index][state] for state in fresh if state not in live[index]}
        live[index] |= new
        fresh = [source for state in new for source in sources[index][state]]
        index = (index - 1) % len(found)
    return live


class Circuit:
    """The map of a column, on the states that ``starts`` lead to, modulo ``mod`` if that is set.

    Given a test for which states ``end`` a strip, it leaves out those that lead to none.
    """

    def __init__(
        self,
        stages: Sequence[Stage],
        starts: Iterable[Hashable],
        mod: int | None = None,
        end: Callable[[Any], object] | None = None,
    ) -> None:
        found = explore(stages, starts)
        #: Every state met between columns, the dropped ones included.
        self.met = frozenset(found[0])
        if end is not None:
            found = _trimmed(found, filter(end, found[0]))
        #: The states between columns, in the order of a vector's entries.
        self.states = list(found[0])
        self.mod = mod
        layers = [*found, found[0]]
        self._layers = starts_of(np.array([len(layer) for layer in layers])).tolist()
        sums: list[list[tuple[int, int]]] = [[] for _ in range(self._layers[-1])]
        for index, known in enumerate(found):
            numbers = dict(zip(layers[index + 1], itertools.count(self._layers[index + 1])))
            for node, successors in enumerate(known.values(), self._layers[index]):
                for successor, ways in successors.items():
                    if successor in numbers:
                        weight = ways if mod is None or abs(ways) < mod else ways % mod
                        sums[numbers[successor]].append((node, weight))
        self._start = starts_of(np.array([len(terms) for terms in sums], np.int64))
        self._sources = np.array([node for terms in sums for node, _ in terms], np.uint32)
        self._weights = np.array([weight for terms in sums for _, weight in terms], object)
        gain = max((sum(abs(weight) for _, weight in terms) for terms in sums), default=0)
        self._cap = _WORD // (gain + 2)
        #: Whether residues are added in machine words, and not as Python's integers.
        self.in_words = mod is not None and mod <= self._cap
        self._word_weights = self._weights.astype(np.int64) if self.in_words else None
        #: Whether any weight is negative.
        self.signed = bool((self._weights < 0).any())
        self._weighted = bool((self._weights != 1).any())

    def vector(self, counts: Counts) -> Array:
        """Return counts as a vector."""
        return self.reduced(np.array([counts.get(state, 0) for state in self.states], object))

    def counts(self, vector: Array) -> Counts:
        """Return a vector as counts."""
        return {state: n for state, n in zip(self.states, vector.tolist(), strict=True) if n}

    def reduced(self, vector: Array) -> Array:
        """Return the residues of a vector, if there is a modulus."""
        if self.mod is None:
            return vector
        return (vector % self.mod).astype(np.int64 if self.in_words else object, copy=False)

    def apply(self, vector: Array) -> Array:
        """Return the vector one column later."""
        if not self.in_words:
            return self.reduced(self.apply_exactly(vector))
        wiring = self._start, self._sources, self._word_weights
        return _evaluate(vector, *wiring, self.mod, self._cap)

    def apply_exactly(self, vector: Array) -> Array:
        """Return the vector one column later, as Python's integers, with nothing reduced."""
        values = np.zeros(self._layers[-1], object)
        values[: len(vector)] = vector
        for first, last in itertools.pairwise(self._layers[1:]):
            start = self._start[first : last + 1]
            terms = values[self._sources[start[0] : start[-1]]]
            if self._weighted:
                terms *= self._weights[start[0] : start[-1]]
            fed = np.flatnonzero(start[1:] > start[:-1])
            values[first + fed] = np.add.reduceat(terms, start[fed] - start[0])
        return values[self._layers[-2] :]


@kernel
def _evaluate(
    inputs: Array, start: Array, sources: Array, weights: Any, mod: Any, cap: int
) -> Array:
    """Return the outputs of a circuit modulo ``mod``.

    Invariant: every node so far is right modulo ``mod`` and at most ``cap`` in size, which is so
    small that no node's sum can overflow. Only the few that grow past it cost a division.
    """
    values = np.empty(len(start) - 1, np.int64)
    for node in range(len(inputs)):  # Loops compile several times faster than slices.
        values[node] = inputs[node]
    for node in range(len(inputs), len(values)):
        total = 0
        for term in range(np.uint64(start[node]), np.uint64(start[node + 1])):
            total += weights[term] * values[sources[term]]
        values[node] = total if abs(total) <= cap else total % mod
    outputs = np.empty(len(inputs), np.int64)
    for state in range(len(inputs)):
        outputs[state] = values[state - len(inputs)] % mod
    return outputs
