"""Carry counts across the board, or find one route by walking back through the live states."""

import itertools
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np

from tilesat.algorithms.frontier.plug.counts import LayerCounts
from tilesat.algorithms.frontier.plug.frontier import PART, Frontier, Move, Visit
from tilesat.algorithms.frontier.plug.kernels import CEILING, LIMB_BITS, SAME
from tilesat.algorithms.frontier.plug.links import Patterns
from tilesat.algorithms.frontier.plug.wiring import Wiring, Wirings
from tilesat.errors import Declined
from tilesat.model.arrays import Array, starts_of
from tilesat.model.board import Board
from tilesat.model.route import Edge, Route, RouteSpec
from tilesat.runtime.run import Run

T = TypeVar("T")

#: A board that is forecast to need too much memory may be a maze with few states. So it gets a
#: trial, and is declined only once a layer has more keys than this,
_TRIAL_KEYS = 100_000
#: or the tables of patterns have more entries than this,
_TRIAL_ENTRIES = 200_000
#: or a layer has more states than this.
_TRIAL_STATES = 5_000_000
#: The memory for a key and its arcs.
_BYTES_PER_KEY = 300
#: The memory for one limb of a state's count, which lies in two buffers.
_BYTES_PER_LIMB = 2 * 8
#: To find a route, every layer is kept at one bit a state. A cell adds one layer, or two if it
#: opens an edge across a seam, so two bits a cell are enough.
_HISTORY_BYTES_PER_CELL = 2 / 8
#: About how much each cell adds to the length of a count.
_BITS_PER_CELL = 0.6


class Layer(NamedTuple):
    """The sorted keys after a step. Key ``i`` owns the states ``start[i]:start[i + 1]``."""

    keys: Array
    start: Array

    @property
    def n_states(self) -> int:
        """The number of states."""
        return int(self.start[-1])

    def first_state(self, key: int) -> int | None:
        """Return the first state of a key, if the key is there."""
        found = np.flatnonzero(self.keys == key)
        return int(self.start[found[0]]) if len(found) else None


#: Before the first step there is one key, with one state.
_FIRST = Layer(keys=np.zeros(1, np.int64), start=np.arange(2))


def count_routes(board: Board, spec: RouteSpec, mod: int | None, run: Run) -> int:
    """Return the number of routes, or a number that equals it modulo ``mod``."""
    if mod is not None and mod > 1 << LIMB_BITS:  # Its residues fit in no limb, so count exactly.
        mod = None
    limbs = 1 if mod else 1 + int(board.area * _BITS_PER_CELL / LIMB_BITS)
    sweep = Sweep(Frontier(board, spec), bytes_per_state=_BYTES_PER_LIMB * limbs, run=run)
    layers = _prefetched(sweep.layers()) if run.jobs > 1 else sweep.layers()
    counts = LayerCounts(run.jobs)
    layer = _FIRST
    for layer, arcs, tables in layers:
        limb_bound = counts.advance(layer.n_states, arcs, tables)
        if limb_bound < CEILING:
            continue
        if mod:
            counts.values %= mod
        else:
            counts.make_carries()
    goal = layer.first_state(sweep.frontier.goal)
    return 0 if goal is None else counts.read(goal)


def find_route(board: Board, spec: RouteSpec, run: Run) -> Route | None:
    """Return a route, if there is one. Every layer is kept, at one bit a state."""
    bytes_per_state = _BYTES_PER_LIMB + _HISTORY_BYTES_PER_CELL * board.area
    sweep = Sweep(Frontier(board, spec), bytes_per_state=bytes_per_state, run=run)
    counts = LayerCounts(run.jobs)
    # Each layer, and which of its states are *live*: some partial route reaches them.
    history = [(_FIRST, np.packbits(counts.values, bitorder="little"))]
    for layer, arcs, tables in sweep.layers():
        counts.advance(layer.n_states, arcs, tables)
        np.minimum(counts.values, 1, out=counts.values)
        history.append((layer, np.packbits(counts.values, bitorder="little")))
    last_layer, _ = history.pop()
    goal = last_layer.first_state(sweep.frontier.goal)
    if goal is None or counts.read(goal) == 0:
        return None
    # Walk back from the goal. Every live state has a live state before it, so no choice is undone.
    key = sweep.frontier.goal
    pattern = 0
    route: list[Edge] = []
    for step in reversed(sweep.frontier.steps):
        layer, live = history.pop()
        key, pattern, edges = next(sweep.sources(step, layer, live, key, pattern))
        route += edges
    return Route(board, tuple(sorted(route)))


def _prefetched(items: Iterator[T]) -> Iterator[T]:
    """Yield items while another thread prepares the next."""
    with ThreadPoolExecutor(1) as pool:

        def fetch() -> list[T]:
            return list(itertools.islice(items, 1))

        coming = pool.submit(fetch)
        while ready := coming.result():
            coming = pool.submit(fetch)
            yield from ready


class Sweep:
    """Lays out the states of each layer, and the arcs that lead to them."""

    def __init__(self, frontier: Frontier, bytes_per_state: float, run: Run) -> None:
        self.frontier = frontier
        self._run = run
        self._patterns = Patterns()
        keys, states = _forecast(frontier)
        self._bytes_needed = keys * _BYTES_PER_KEY + states * math.ceil(bytes_per_state)

    def _too_wide(self) -> Declined:
        return Declined(
            f"the frontier is {self.frontier.width} edges wide, so the sweep would need about "
            f"{self._bytes_needed / 1e9:.3g} GB of memory; "
            f"the limit is {self._run.memory / 1e9:.3g} GB"
        )

    def layers(self) -> Iterator[tuple[Layer, Array, Array]]:
        """Yield each layer after the first, with its arcs and tables as `add_blocks` takes them."""
        steps = self.frontier.steps
        wirings = Wirings(self.frontier)
        layer = _FIRST
        peak = 1
        for done, step in enumerate(steps):
            layer, arcs, tables = self._after(layer, wirings.next(step, layer.keys))
            if self._bytes_needed > self._run.memory and self._is_past_trial(layer):
                raise self._too_wide()
            peak = max(peak, layer.n_states)
            self._run.progress(f"sweeping {layer.n_states:,} states", done / len(steps))
            yield layer, arcs, tables
            if layer.n_states == 0:
                break
        self._run.record(peak_states=peak, peak_frontier=self.frontier.width)

    def _is_past_trial(self, layer: Layer) -> bool:
        return (
            len(layer.keys) > _TRIAL_KEYS
            or self._patterns.entries > _TRIAL_ENTRIES
            or layer.n_states > _TRIAL_STATES
        )

    def _after(self, layer: Layer, wiring: Wiring) -> tuple[Layer, Array, Array]:
        """Return the next layer, with its arcs and tables."""
        old_sizes = np.diff(layer.start)
        tables = [
            self._patterns.table(operation, family, left, size=int(old_sizes[example]))
            for operation, family, left, example in wiring.cases
        ]
        table_starts = np.cumsum([0, *map(len, tables)])
        table_starts[-1] = SAME  # For the arcs that have no case.
        # The tables may have met new patterns, so only now are the sizes known.
        new_sizes = self._family_sizes()[wiring.families]
        new_start = starts_of(new_sizes)
        to_clear = np.where(wiring.is_first, new_sizes[wiring.target], 0)
        arcs = np.column_stack(
            [
                layer.start[wiring.source],
                old_sizes[wiring.source],
                new_start[wiring.target],
                table_starts[wiring.case],
                to_clear,
            ]
        )
        all_tables = np.concatenate([np.zeros(0, np.int32), *tables])
        return Layer(wiring.keys, new_start), arcs, all_tables

    def _family_sizes(self) -> Array:
        """Return the states that a key of each family has."""
        families = list(itertools.product(range(self.frontier.width + 1), range(PART)))
        if not self.frontier.linked:
            return np.ones(len(families), np.int64)
        return np.array([self._patterns.size(family) for family in families])

    def sources(
        self, step: Visit, layer: Layer, live: Array, key: int, pattern: int
    ) -> Iterator[tuple[int, int, tuple[Edge, ...]]]:
        """Yield the live states of ``layer`` that a step turns into the state ``key``, ``pattern``.

        Each is given as its key, its pattern's number, and the edges that the step adds. ``live``
        has a packed bit for each state of the layer.
        """
        for move in self.frontier.moves(step, layer.keys):
            for arc in np.flatnonzero(move.targets == key).tolist():
                row = move.rows[arc]
                first_state = int(layer.start[row])
                images = self._images(move, arc, layer)
                for old_pattern in np.flatnonzero(images == pattern).tolist():
                    byte, bit = divmod(first_state + old_pattern, 8)
                    if (live[byte] >> bit) & 1:
                        yield int(layer.keys[row]), old_pattern, move.edges

    def _images(self, move: Move, arc: int, layer: Layer) -> Array:
        """Return the pattern that each state of a key becomes, along one arc of a move."""
        row = move.rows[arc]
        size = int(layer.start[row + 1] - layer.start[row])
        if move.operation is None:
            return np.arange(size)
        plugs, ends = map(int, self.frontier.family(layer.keys[row]))
        return self._patterns.table(move.operation, (plugs, ends), int(move.left[arc]), size)


def _forecast(frontier: Frontier) -> tuple[int, int]:
    """Return roughly how many keys and states the widest layer of an open board has."""
    if frontier.spec.kind != "path":
        most_ends = 0
    elif _ends_apart(frontier):
        most_ends = 1
    else:
        most_ends = 2
    keys = 0
    states = 0
    for ends in range(most_ends + 1):
        for plugs in range(ends, frontier.width + 1, 2):
            placings = _n_placings(frontier, plugs)
            patterns = _n_patterns(plugs, ends) if frontier.linked else 1
            keys += placings
            states += placings * patterns
    part_counts = max(1, frontier.goal // PART)
    return keys * part_counts, states * part_counts


def _n_placings(frontier: Frontier, plugs: int) -> int:
    """Return in about how many ways so many plugs can lie on the widest frontier."""
    width = frontier.width
    if frontier.board.optional:
        return math.comb(width, plugs)
    # The colours fix how many plugs lead to black cells.
    black_edges = width // 2
    black_plugs = plugs // 2
    return math.comb(black_edges, black_plugs) * math.comb(width - black_edges, plugs - black_plugs)


def _n_patterns(plugs: int, ends: int) -> int:
    """Return how many patterns link ``plugs`` plugs, if ``ends`` of them are ``|``."""
    pairs = (plugs - ends) // 2
    catalan = math.comb(2 * pairs, pairs) // (pairs + 1)
    return math.comb(plugs, ends) * catalan


def _ends_apart(frontier: Frontier) -> bool:
    """Whether the last cell is a given end, so that no frontier has both ends behind it."""
    return bool(frontier.steps) and frontier.steps[-1].cell in frontier.spec.ends
