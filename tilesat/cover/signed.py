"""Tilings by two bars as grids, in which a bar may be laid any whole number of times, or owed.

Let H and V be grids that say how often a horizontal or a vertical bar starts on each cell. They are
a *signed tiling* if the bars over each cell add up to 1, and those over each hole to 0. Where two
such grids are stacked in one array, H comes first.
"""

import numpy as np

from tilesat.cover.placements import Placements
from tilesat.model import Array
from tilesat.model.bars import Bars

#: In a grid of options, this marks a bar that does not fit.
NO_OPTION = -1
#: The places of H and V in a stack of two grids.
_HORIZONTAL, _VERTICAL = range(2)


def signed_tiling(cells: Array, bars: Bars) -> Array | None:
    """Return H and V: clear the rows from the left, then the last columns from the top.

    Return ``None`` if something is left in the corner. No bar can clear that, so there is no signed
    tiling, and a colouring argument refutes the board.
    """
    rows, columns = cells.shape
    uncovered = cells.astype(np.int64)
    signed = np.zeros((2, rows, columns), np.int64)
    h, v = signed
    for c in range(columns - bars.across + 1):
        h[:, c] = uncovered[:, c]
        uncovered[:, c : c + bars.across] -= h[:, c, None]
    for r in range(rows - bars.down + 1):
        v[r] = uncovered[r]
        uncovered[r : r + bars.down] -= v[r]
    if uncovered.any():
        return None
    return signed


def option_grids(placements: Placements) -> Array:
    """Return the option of the horizontal and of the vertical bar that starts on each cell."""
    first_cells = placements.cells[placements.items[placements.start[:-1]]]
    last_cells = placements.cells[placements.items[placements.start[1:] - 1]]
    is_vertical = last_cells[:, 0] > first_cells[:, 0]
    options = np.full((2, *placements.instance.board.size), NO_OPTION)
    direction = np.where(is_vertical, _VERTICAL, _HORIZONTAL)
    row, column = first_cells.T
    options[direction, row, column] = np.arange(len(first_cells))
    return options


def heights_between(start: Array, end: Array, bars: Bars) -> Array:
    """Return how often each block is flipped on the way from one signed tiling to another.

    Either may be fractional. A block is known by its top left corner.
    """
    _, rows, columns = start.shape
    n_rows = max(0, rows - bars.down + 1)
    n_columns = max(0, columns - bars.across + 1)
    # A horizontal bar gains from the block at its own corner, and from those just above.
    gain = (end - start)[_HORIZONTAL, :n_rows, :n_columns]
    heights = np.zeros(gain.shape)
    for r in range(n_rows):
        above = heights[max(0, r - bars.down + 1) : r]
        heights[r] = gain[r] - above.sum(axis=0)
    return heights


def flipped(signed: Array, heights: Array, bars: Bars) -> Array:
    """Return a signed tiling after each block has been flipped so many times."""
    n_rows, n_columns = heights.shape
    result = signed.copy()
    h, v = result
    for r in range(bars.down):
        h[r : r + n_rows, :n_columns] += heights
    for c in range(bars.across):
        v[:n_rows, c : c + n_columns] -= heights
    return result
