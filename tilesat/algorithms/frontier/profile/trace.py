"""Walk a sweep backwards, from its last state to the packings that lead there.

The packings that reach a state are numbered by the move that they came by, then by their number at
the state before. So a number below the count names exactly one packing: 0 gives a tiling, each in
turn lists them, and a random one samples uniformly. With costs, the walk keeps to the cheapest
moves.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tilesat.algorithms.frontier.profile.layer import Layer
from tilesat.algorithms.frontier.profile.steps import Move, Transition
from tilesat.algorithms.frontier.profile.sweep import Sweep
from tilesat.algorithms.frontier.profile.values import Costs
from tilesat.cover.gaps import NONE
from tilesat.model.arrays import Array

#: Layers are all kept until they take this many bytes. After that, of a sweep of n steps only every
#: sqrt(n)-th is kept, and those between are computed again on the way back.
_KEPT_BYTES = 1 << 29


class Trace:
    """A finished sweep, with ``result`` its count or least waste, or ``None``."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        n_steps = len(sweep.program.steps)
        interval = math.isqrt(n_steps) + 1
        bytes_left = min(_KEPT_BYTES, sweep.run.memory / 4)
        last = sweep.origin
        #: Layers, by the number of steps done.
        self._kept = {0: last}
        for done, last in enumerate(sweep.layers(sweep.origin, 0, n_steps), 1):
            bytes_left -= last.nbytes
            if bytes_left > 0 or done % interval == 0:
                self._kept[done] = last.copy()
        self.result = sweep.result(last)

    def packings(self, numbers: Sequence[int]) -> list[Array]:
        """Return the options of the packings with these numbers.

        With costs, each of the ``numbers`` is the least waste instead.
        """
        program = self.sweep.program
        # Each packing's present state, and its number among those that reach that state.
        walkers = [(0, number) for number in numbers]
        options: list[list[int]] = [[] for _ in numbers]
        for step, layer in self._backwards():
            arrivals: dict[int, list[tuple[Move, int]]] = {}
            for at, (key, number) in enumerate(walkers):
                if key not in arrivals:
                    arrivals[key] = self._arrivals(step, layer, key)
                move, number = self._choose(arrivals[key], number)
                walkers[at] = key - move.delta, number
                if move.option != NONE:
                    options[at].append(move.option)
        return [program.cover.original_options(np.array(laid, np.int64)) for laid in options]

    def _choose(self, arrivals: list[tuple[Move, int]], number: int) -> tuple[Move, int]:
        """Return the move by which a packing came, and its number or waste before that move."""
        values = self.sweep.values
        for move, value in arrivals:
            if isinstance(values, Costs):
                if value + values.wastes[move.option] == number:
                    return move, value
            elif number < value:
                return move, number
            else:
                number -= value
        raise AssertionError("a state's value is not accounted for by the states before it")

    def _arrivals(self, step: Transition, layer: Layer, key: int) -> list[tuple[Move, int]]:
        """Return each move that leads to ``key``, with the value of the state that it leaves."""
        found = []
        for move in step.moves:
            before = key - move.delta
            if before >= 0 and before & move.test == move.want:
                row = layer.rank(before)
                if row < layer.size and layer.key(row) == before:
                    found.append((move, self.sweep.values.read(layer.values[row])))
        return found

    def _backwards(self) -> Iterator[tuple[Transition, Layer]]:
        """Yield each step, from the last, with the layer before it."""
        steps = self.sweep.program.steps
        end = len(steps)
        for first in sorted(self._kept.keys() - {end}, reverse=True):
            layers = [self._kept[first]]
            if first + 1 < end:
                layers += map(Layer.copy, self.sweep.layers(layers[0], first, end - 1))
            yield from zip(reversed(steps[first:end]), reversed(layers), strict=True)
            end = first
