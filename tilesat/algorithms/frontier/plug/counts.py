"""The counts of one layer's states, and the step from them to the next layer's."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tilesat.algorithms.frontier.plug.kernels import LIMB_BITS, add_blocks, carry
from tilesat.model.arrays import Array

#: A thread is started only for at least so many states.
_STATES_PER_THREAD = 100_000
#: The column of an arc that holds the first state of its target block.
_TARGET = 2


class LayerCounts:
    """The counts of the current layer: ``values`` has a row of limbs for each state.

    Two buffers take turns, since fresh memory costs as much as the additions.
    """

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._buffer = np.ones(1, np.int64)
        self._spare = np.empty(0, np.int64)
        self.values = self._buffer.reshape(1, 1)

    def read(self, state: int) -> int:
        """Return the count of one state."""
        limbs = self.values[state].tolist()
        return sum(limb << (LIMB_BITS * place) for place, limb in enumerate(limbs))

    def advance(self, states: int, arcs: Array, tables: Array) -> int:
        """Go on to the next layer, and return a bound on its limbs. Threads share no block."""
        limbs = self.values.shape[1]
        old = self._swap(states, limbs).ravel()

        def add(share: Array) -> int:
            return add_blocks(old, self._buffer, share, tables, limbs)

        threads = min(self._jobs, states // _STATES_PER_THREAD)
        if threads < 2:
            return add(arcs)
        first_states = np.arange(1, threads) * states // threads
        cuts = np.searchsorted(arcs[:, _TARGET], first_states)
        with ThreadPoolExecutor(threads) as pool:
            return max(pool.map(add, np.split(arcs, cuts)))

    def make_carries(self) -> None:
        """Make the carries that are due, into a further limb if need be."""
        top_limbs = carry(self.values)
        if top_limbs >= 1 << LIMB_BITS:
            states, limbs = self.values.shape
            old = self._swap(states, limbs + 1)
            self.values[:, :-1] = old
            self.values[:, -1] = 0
            carry(self.values)

    def _swap(self, states: int, limbs: int) -> Array:
        """Put the spare buffer in use, uncleared, and return the values that it replaces."""
        size = states * limbs
        if len(self._spare) < size:
            self._spare = np.empty(size + size // 8, np.int64)
        old = self.values
        self._buffer, self._spare = self._spare, self._buffer
        self.values = self._buffer[:size].reshape(states, limbs)
        return old
