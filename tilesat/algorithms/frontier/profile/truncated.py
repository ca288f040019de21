"""A sweep for a cheap packing that keeps only the states of least waste, as a beam search does."""

from collections.abc import Iterator

import numpy as np

from tilesat.algorithms.frontier.profile.layer import Layer
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.sweep import Sweep
from tilesat.algorithms.frontier.profile.values import Costs
from tilesat.runtime.run import Run

#: A layer is cut once it has this many times the states that are to be left.
_SLACK = 1.3
#: An odd number near 2^64 over the golden ratio, by which Fibonacci hashing multiplies.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class TruncatedSweep(Sweep):
    """Keeps about ``width`` states of each layer. Each layer depends on the one before alone."""

    # Whether a step looks for dead ends depends on earlier steps, which a `Trace` does not repeat.
    looks_for_dead_ends = False

    def __init__(self, program: Program, costs: Costs, run: Run, width: int) -> None:
        super().__init__(program, costs, run)
        self.width = width
        #: Whether no state has been left out so far.
        self.is_exact = True

    def layers(self, layer: Layer, first: int, end: int) -> Iterator[Layer]:
        for number in range(first, end):
            for following in super().layers(layer, number, number + 1):
                layer = self._truncated(following)
                yield layer

    def _truncated(self, layer: Layer) -> Layer:
        if layer.size <= _SLACK * self.width:
            return layer
        self.is_exact = False
        # A hash breaks ties, since the order of the keys would favour one side of the board.
        hashes = layer.keys.sum(axis=1) * _MIXER
        scores = layer.values[:, 0] + hashes / 2.0**65
        kept = np.sort(np.argpartition(scores, self.width)[: self.width])
        return Layer(layer.keys[kept], layer.values[kept])
