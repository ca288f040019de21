"""Carry counts across the board, or find one route by walking back through the live states."""

import itertools
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np

from tilesat.algorithms.frontier.plug.frontier import PART, Frontier, Visit
from tilesat.algorithms.frontier.plug.kernels import CEILING, LIMB_BITS, SAME, add_blocks, carry
from tilesat.algorithms.frontier.plug.links import Patterns
from tilesat.algorithms.frontier.plug.wiring import Wiring, Wirings
from tilesat.errors import Declined
from tilesat.model.arrays import Array, starts_of
from tilesat.model.board import Board
from tilesat.model.route import Edge, Route, RouteSpec
from tilesat.runtime.run import Run

T = TypeVar("T")

#: A board that looks too wide may be a maze with few states. It gets this many keys, table entries
#: and states to show that.
_TRIAL_KEYS, _TRIAL_ENTRIES, _TRIAL_STATES = 100_000, 200_000, 5_000_000
_BYTES_PER_KEY = 300
_BITS_PER_CELL = 0.6
_STATES_PER_THREAD = 100_000


class Layer(NamedTuple):
    """The sorted keys after a step. Key ``i`` owns the states ``start[i]:start[i + 1]``."""

    keys: Array
    start: Array

    def state(self, key: int) -> int | None:
        """Return the first state of a key, if the key is there."""
        found = np.flatnonzero(self.keys == key)
        return int(self.start[found[0]]) if len(found) else None


_FIRST = Layer(np.zeros(1, np.int64), np.arange(2))


def count_routes(board: Board, spec: RouteSpec, mod: int | None, run: Run) -> int:
    """Return the number of routes, or a number that equals it modulo ``mod``."""
    small = mod if mod is not None and mod <= 1 << LIMB_BITS else 0
    limbs = 1 if small else 1 + int(board.area * _BITS_PER_CELL / LIMB_BITS)
    sweep = Sweep(Frontier(board, spec), 2 * 8 * limbs, run)
    layer, counts = _FIRST, Counts(run.jobs)
    for layer, arcs, tables in _prefetched(sweep.layers()) if run.jobs > 1 else sweep.layers():
        if counts.advance(int(layer.start[-1]), arcs, tables) < CEILING:
            continue
        if small:
            counts.values %= small
        else:
            counts.make_room()
    state = layer.state(sweep.frontier.goal)
    if state is None:
        return 0
    total = enumerate(counts.values[state].tolist())
    return sum(limb << LIMB_BITS * place for place, limb in total)


def find_route(board: Board, spec: RouteSpec, run: Run) -> Route | None:
    """Return a route, if there is one. Every layer is kept, at one bit a state."""
    sweep = Sweep(Frontier(board, spec), 2 * 8 + board.area / 4, run)
    counts = Counts(run.jobs)
    history = [(_FIRST, np.packbits(counts.values, bitorder="little"))]
    for layer, arcs, tables in sweep.layers():
        counts.advance(int(layer.start[-1]), arcs, tables)
        np.minimum(counts.values, 1, out=counts.values)
        history.append((layer, np.packbits(counts.values, bitorder="little")))
    key, pattern = sweep.frontier.goal, 0
    state = history.pop()[0].state(key)
    if state is None or not counts.values[state, 0]:
        return None
    route: list[Edge] = []
    for step in reversed(sweep.frontier.steps):
        key, pattern, edges = next(sweep.sources(step, *history.pop(), key, pattern))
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


class Counts:
    """The counts of the current layer: ``values`` has a row of limbs for each state.

    Two buffers take turns, since fresh memory costs as much as the additions.
    """

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._buffer, self._spare = np.ones(1, np.int64), np.empty(0, np.int64)
        self.values = self._buffer.reshape(1, 1)

    def _swap(self, states: int, limbs: int) -> Array:
        """Put the spare buffer in use, uncleared, and return the values that it replaces."""
        if len(self._spare) < states * limbs:
            self._spare = np.empty(states * limbs * 9 // 8, np.int64)
        self._buffer, self._spare, old = self._spare, self._buffer, self.values
        self.values = self._buffer[: states * limbs].reshape(states, limbs)
        return old

    def advance(self, states: int, arcs: Array, tables: Array) -> int:
        """Go on to the next layer, and return a bound on its limbs. Threads share no block."""
        limbs = self.values.shape[1]
        old = self._swap(states, limbs).ravel()

        def add(share: Array) -> int:
            return add_blocks(old, self._buffer, share, tables, limbs)

        threads = min(self._jobs, states // _STATES_PER_THREAD)
        if threads < 2:
            return add(arcs)
        cuts = np.searchsorted(arcs[:, 2], np.arange(1, threads) * states // threads)
        with ThreadPoolExecutor(threads) as pool:
            return max(pool.map(add, np.split(arcs, cuts)))

    def make_room(self) -> None:
        """Make the carries that are due, into a further limb if need be."""
        if carry(self.values) >> LIMB_BITS:
            old = self._swap(len(self.values), self.values.shape[1] + 1)
            self.values[:, :-1], self.values[:, -1] = old, 0
            carry(self.values)


class Sweep:
    """Lays out the states of each layer, and the arcs that lead to them."""

    def __init__(self, frontier: Frontier, bytes_per_state: float, run: Run) -> None:
        self.frontier, self._run, self._patterns = frontier, run, Patterns()
        keys, states = _forecast(frontier)
        self._need = keys * _BYTES_PER_KEY + states * math.ceil(bytes_per_state)

    def _too_wide(self) -> Declined:
        return Declined(
            f"the frontier is {self.frontier.width} edges wide, so the sweep would need about "
            f"{self._need / 1e9:.3g} GB of memory; the limit is {self._run.memory / 1e9:.3g} GB"
        )

    def layers(self) -> Iterator[tuple[Layer, Array, Array]]:
        """Yield each layer after the first, with its arcs and tables as `add_blocks` takes them."""
        steps, wirings, layer = self.frontier.steps, Wirings(self.frontier), _FIRST
        peak = 1
        for done, step in enumerate(steps):
            layer, arcs, tables = self._after(layer, wirings.next(step, layer.keys))
            states = int(layer.start[-1])
            if self._need > self._run.memory and (
                len(layer.keys) > _TRIAL_KEYS
                or self._patterns.entries > _TRIAL_ENTRIES
                or states > _TRIAL_STATES
            ):
                raise self._too_wide()
            peak = max(peak, states)
            self._run.progress(f"sweeping {states:,} states", done / len(steps))
            yield layer, arcs, tables
            if not states:
                break
        self._run.record(peak_states=peak, peak_frontier=self.frontier.width)

    def _after(self, layer: Layer, wiring: Wiring) -> tuple[Layer, Array, Array]:
        old = np.diff(layer.start)
        tables = [self._patterns.table(*case[:3], int(old[case.example])) for case in wiring.cases]
        places = np.array([0, *map(len, tables)]).cumsum()
        places[-1] = SAME
        start = starts_of(new := self._sizes()[wiring.families])
        rows, block = wiring.rows, wiring.block
        columns = layer.start[rows], old[rows], start[block], places[wiring.case]
        arcs = np.column_stack([*columns, new[block] * wiring.first])
        return Layer(wiring.keys, start), arcs, np.concatenate([np.zeros(0, np.int32), *tables])

    def _sizes(self) -> Array:
        """Return the states that a key of each family has."""
        families = itertools.product(range(self.frontier.width + 1), range(PART))
        return np.array([self._patterns.size(f) if self.frontier.linked else 1 for f in families])

    def sources(
        self, step: Visit, layer: Layer, live: Array, key: int, pattern: int
    ) -> Iterator[tuple[int, int, tuple[Edge, ...]]]:
        """Yield key, pattern and new edges of each live state that a step turns into one given."""
        for move in self.frontier.moves(step, layer.keys):
            for i in np.flatnonzero(move.targets == key):
                source = layer.keys[move.rows[i]]
                first, last = layer.start[move.rows[i] : move.rows[i] + 2].tolist()
                images = np.arange(last - first)
                if move.operation is not None:
                    plugs, ends = map(int, self.frontier.family(source))
                    left = int(move.left[i])
                    images = self._patterns.table(move.operation, (plugs, ends), left, len(images))
                for state in (first + np.flatnonzero(images == pattern)).tolist():
                    if live[state // 8] >> state % 8 & 1:
                        yield int(source), state - first, move.edges


def _forecast(frontier: Frontier) -> tuple[int, int]:
    """Return roughly how many keys and states the widest layer of an open board has."""
    spec, width = frontier.spec, frontier.width
    half, keys, states = width // 2, 0, 0
    for plugs, ends in itertools.product(range(width + 1), range(3 if spec.kind == "path" else 1)):
        if plugs < ends or (plugs - ends) % 2 or (ends == 2 and _ends_apart(frontier)):
            continue
        if frontier.board.optional:
            placings = math.comb(width, plugs)
        else:  # The colours fix how many plugs lead to black cells.
            placings = math.comb(half, plugs // 2) * math.comb(width - half, plugs - plugs // 2)
        pairs = (plugs - ends) // 2
        patterns = math.comb(plugs, ends) * math.comb(2 * pairs, pairs) // (pairs + 1)
        keys += placings
        states += placings * (patterns if frontier.linked else 1)
    multiplicities = max(1, frontier.goal // PART)
    return keys * multiplicities, states * multiplicities


def _ends_apart(frontier: Frontier) -> bool:
    """Whether the last cell is a given end, so that no frontier has both ends behind it."""
    return bool(frontier.steps) and frontier.steps[-1].cell in frontier.spec.ends
