"""A local search among the signed tilings by two bars, of length m across and n down.

A *flip* of an n x m block lays each of its n horizontal bars once more and each of its m vertical
bars once less, or the other way round. That leaves a signed tiling signed. A *fault* is a bar that
is laid a negative number of times, or one that does not fit and is laid at all. A signed tiling
without faults is a tiling.

Each step takes a random fault, and makes one of the flips that lessen it: the cheapest, give or
take some noise. The cost is a weighted sum of the faults. A fault's weight grows whenever it is
taken, and all weights fade back, so a fault that lingers is pushed elsewhere.
"""

import numpy as np

from tilesat.algorithms.jit import bare_kernel
from tilesat.algorithms.subroutines import inline
from tilesat.model.arrays import Array

#: The mean of the exponential noise that is taken off the cost of each flip.
_NOISE = 0.8
#: What a fault adds to its weight when it is taken.
_GROWTH = np.float32(0.0124)
#: The share of its growth that a weight keeps after a sweep.
_KEPT = 0.76
#: The rows of the weights: for each time that a bar is owed, and for each time that it is laid.
_OWED, _LAID = range(2)
#: In place of a bar's position in the list of faults.
_SOUND = -1


class Walk:
    """One search. Its arrays are flat, with a margin above and on the left of the board.

    Bar 2s starts on site s and is horizontal, and bar 2s + 1 is vertical. Block s has its top left
    corner on site s.
    """

    def __init__(self, signed: Array, fits: Array, across: int, down: int, seed: int) -> None:
        """Start from a signed tiling. ``fits`` has its shape, and marks the bars that fit."""
        self.random = np.random.default_rng(seed)
        self.across, self.down = across, down
        _, rows, columns = signed.shape
        self.shape = rows + down, columns + across
        self.laid = self._flat(signed).astype(np.int32)
        self.fits = self._flat(fits)

        is_block = np.zeros(self.shape, bool)
        is_block[down : rows + 1, across : columns + 1] = True
        self.is_block = is_block.ravel()
        #: From twice a block's number to each of its bars, the horizontal ones first.
        self.offsets = np.append(2 * self.shape[1] * np.arange(down), 2 * np.arange(across) + 1)

        self.resting_weights = np.zeros((2, len(self.laid)), np.float32)
        self.resting_weights[_OWED] = 1
        self.weights = self.resting_weights.copy()

        [faults] = np.nonzero((self.laid < 0) | ((self.laid > 0) & ~self.fits))
        self.n_faults = len(faults)
        self.faults = np.zeros(len(self.laid), np.int64)
        self.faults[: self.n_faults] = faults
        self.position = np.full(len(self.laid), _SOUND)
        self.position[faults] = np.arange(len(faults))

    def sweep(self) -> None:
        """Make as many steps as there are bars, but stop once there is no fault."""
        n_steps = len(self.laid)
        picks = self.random.random(n_steps, np.float32)
        most_flips = max(self.across, self.down)
        noise = _NOISE * self.random.standard_exponential((n_steps, most_flips), np.float32)
        board = self.fits, self.is_block, self.offsets, self.down
        faults = self.faults, self.position, self.n_faults
        self.n_faults = _steps(self.laid, self.weights, *board, *faults, picks, noise)
        self.weights += (1 - _KEPT) * (self.resting_weights - self.weights)

    def signed(self) -> Array:
        """Return the signed tiling that the search has reached."""
        by_site = self.laid.reshape(*self.shape, 2)[self.down :, self.across :]
        return np.moveaxis(by_site, -1, 0)

    def _flat(self, grids: Array) -> Array:
        by_site = np.moveaxis(grids, 0, -1)
        return np.pad(by_site, ((self.down, 0), (self.across, 0), (0, 0))).ravel()


@inline
def _cost(laid: Array, weights: Array, offsets: Array, down: int, block: int, sign: int) -> float:
    """Return what a flip adds to the weighted faults. The horizontal bars change by ``sign``."""
    cost = np.float32(0)
    for index in range(len(offsets)):
        bar = np.uint64(2 * block + offsets[index])
        change = sign if index < down else -sign
        is_owed = min(laid[bar], laid[bar] + change) < 0
        slope = -weights[_OWED, bar] if is_owed else weights[_LAID, bar]
        cost += np.float32(change) * slope
    return float(cost)


@bare_kernel
def _steps(
    laid: Array,
    weights: Array,
    fits: Array,
    is_block: Array,
    offsets: Array,
    down: int,
    faults: Array,
    position: Array,
    n_faults: int,
    picks: Array,
    noise: Array,
) -> int:
    """Make a step for each of the ``picks``, which are from 0 to 1, and return the faults left.

    Invariant: the faults are ``faults[:n_faults]``, and ``position`` says where each is listed.
    """
    for step in range(len(picks)):
        if n_faults == 0:
            break
        fault = faults[int(picks[step] * np.float64(n_faults))]
        is_owed = laid[fault] < 0
        is_horizontal = fault % 2 == 0
        remedy = 1 if is_owed else -1
        # A flip's sign is what it adds to the horizontal bars, and takes from the vertical ones.
        sign = remedy if is_horizontal else -remedy

        # The blocks that hold the fault are those from which an offset leads to it.
        first, last = (0, down) if is_horizontal else (down, len(offsets))
        best, least_cost = -1, np.inf
        for index in range(first, last):
            block = (fault - offsets[index]) // 2
            if is_block[block]:
                cost = _cost(laid, weights, offsets, down, block, sign) - noise[step, index - first]
                if cost < least_cost:
                    best, least_cost = block, cost
        weights[_OWED if is_owed else _LAID, fault] += _GROWTH
        if best < 0:
            continue

        for index in range(len(offsets)):
            bar = np.uint64(2 * best + offsets[index])
            laid[bar] += sign if index < down else -sign
            is_fault = (laid[bar] < 0) | ((laid[bar] > 0) & ~fits[bar])
            is_listed = position[bar] != _SOUND
            if is_fault and not is_listed:
                faults[n_faults] = bar
                position[bar] = n_faults
                n_faults += 1
            elif is_listed and not is_fault:
                n_faults -= 1
                moved = faults[n_faults]
                faults[position[bar]] = moved
                position[moved] = position[bar]
                position[bar] = _SOUND
    return n_faults
