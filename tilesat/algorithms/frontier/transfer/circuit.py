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
#: For each stage, the successors of each of its states.
_Graph = list[dict[Any, Counts]]
#: For each node, the earlier nodes that it adds up, each with its weight.
_Sums = list[list[tuple[int, int]]]

#: A column with more nodes than this is declined.
MOST_NODES = 600_000
#: A signed machine word holds less than this.
_WORD = 1 << 63


def _too_many(stages: Sequence[Stage]) -> Declined:
    reason = f"one column has over {MOST_NODES:,} states"
    if len(stages) > 1:
        return Declined(f"the frontier is {len(stages)} cells wide: {reason}")
    return Declined(reason)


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
    if mod:
        counts = {state: count % mod for state, count in counts.items()}
    return {state: count for state, count in counts.items() if count != 0}


def explore(stages: Sequence[Stage], starts: Iterable[Hashable]) -> _Graph:
    """Return, for each stage, the successors of each state that can get there from ``starts``."""
    graph: _Graph = [{} for _ in stages]
    arrivals = list(starts)
    nodes = 0
    for stage, known in itertools.cycle(zip(stages, graph, strict=True)):
        reached: list[Hashable] = []
        for state in arrivals:
            if state in known:
                continue
            known[state] = _successors(stage, state)
            reached += known[state]
            nodes += 1
            if nodes > MOST_NODES:
                raise _too_many(stages)
        if not reached:
            break
        arrivals = reached
    return graph


def _successors(stage: Stage, state: Hashable) -> Counts:
    successors: dict[Hashable, int] = {}
    for successor, ways in stage(state):
        successors[successor] = successors.get(successor, 0) + ways
    return successors


def _trimmed(graph: _Graph, ends: Iterable[Hashable]) -> _Graph:
    """Drop the states from which none of ``ends`` can be reached."""
    predecessors: list[dict[Hashable, list[Hashable]]] = [defaultdict(list) for _ in graph]
    for stage, known in enumerate(graph):
        into_next = predecessors[(stage + 1) % len(graph)]
        for state, successors in known.items():
            for successor in successors:
                into_next[successor].append(state)
    live: _Graph = [{} for _ in graph]
    arrivals = list(ends)
    stage = 0
    while arrivals:
        new = {state: graph[stage][state] for state in arrivals if state not in live[stage]}
        live[stage] |= new
        arrivals = [earlier for state in new for earlier in predecessors[stage][state]]
        stage = (stage - 1) % len(graph)
    return live


def _sums_of(graph: _Graph, layer_starts: list[int], mod: int | None) -> _Sums:
    """Number the nodes layer by layer, and return what each adds up.

    A *layer* is the states before one stage. The last layer is the outputs, which are the states of
    the first layer again.
    """
    sums: _Sums = [[] for _ in range(layer_starts[-1])]
    for stage, known in enumerate(graph):
        next_states = graph[(stage + 1) % len(graph)]
        node_of = {state: node for node, state in enumerate(next_states, layer_starts[stage + 1])}
        for node, successors in enumerate(known.values(), layer_starts[stage]):
            for successor, ways in successors.items():
                if successor in node_of:
                    weight = ways if mod is None or abs(ways) < mod else ways % mod
                    sums[node_of[successor]].append((node, weight))
    return sums


class Circuit:
    """The map of a column, on the states that ``starts`` lead to, modulo ``mod`` if that is set.

    ``end`` says whether a strip may end in a state. If it is given, the states from which no such
    end can be reached are left out.
    """

    def __init__(
        self,
        stages: Sequence[Stage],
        starts: Iterable[Hashable],
        mod: int | None = None,
        end: Callable[[Any], object] | None = None,
    ) -> None:
        graph = explore(stages, starts)
        #: Every state met between columns, the dropped ones included.
        self.met = frozenset(graph[0])
        if end is not None:
            graph = _trimmed(graph, filter(end, graph[0]))
        #: The states between columns, in the order of a vector's entries.
        self.states = list(graph[0])
        self.mod = mod
        # A layer of nodes for each stage, and then the outputs.
        layer_sizes = [*map(len, graph), len(self.states)]
        self._layer_starts = starts_of(np.array(layer_sizes)).tolist()
        sums = _sums_of(graph, self._layer_starts, mod)
        #: Node ``i`` adds up the terms ``start[i]`` to ``start[i + 1]`` of sources and weights.
        self._start = starts_of(np.array([len(terms) for terms in sums], np.int64))
        self._sources = np.array([node for terms in sums for node, _ in terms], np.uint32)
        self._weights = np.array([weight for terms in sums for _, weight in terms], object)
        # No node's absolute value exceeds that of its largest source by more than this factor.
        gain = max((sum(abs(weight) for _, weight in terms) for terms in sums), default=0)
        #: No sum overflows a word while its sources stay within this.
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
        weights = self._word_weights
        return _evaluate(vector, self._start, self._sources, weights, self.mod, self._cap)

    def apply_exactly(self, vector: Array) -> Array:
        """Return the vector one column later, as Python's integers, with nothing reduced."""
        values = np.zeros(self._layer_starts[-1], object)
        values[: len(vector)] = vector
        for first, last in itertools.pairwise(self._layer_starts[1:]):
            start = self._start[first : last + 1]
            terms = values[self._sources[start[0] : start[-1]]]
            if self._weighted:
                terms *= self._weights[start[0] : start[-1]]
            # `reduceat` does not give 0 for an empty range, so nodes without terms are passed over.
            with_terms = np.flatnonzero(start[1:] > start[:-1])
            values[first + with_terms] = np.add.reduceat(terms, start[with_terms] - start[0])
        return values[self._layer_starts[-2] :]


@kernel
def _evaluate(
    inputs: Array, start: Array, sources: Array, weights: Any, mod: Any, cap: int
) -> Array:
    """Return the outputs of a circuit modulo ``mod``.

    Invariant: every node so far is right modulo ``mod`` and at most ``cap`` in absolute value,
    so no node's sum can overflow. Only the few nodes that grow past ``cap`` cost a division.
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
        outputs[state] = values[state - len(inputs)] % mod  # Counted from the end.
    return outputs
