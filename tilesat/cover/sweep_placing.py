"""The profile DP's own placements, and its choice of sweep.

The other solvers slide whole shapes over the board. Here every cell in turn holds a shape's first
cell, and the rest are looked up: so one wrong table of placements cannot make everyone agree.
"""

import numpy as np

from tilesat import limits
from tilesat.cover.exact_cover import Placements
from tilesat.cover.named_cover import options_of
from tilesat.cover.orders import along_axes, along_diagonals, frontier
from tilesat.cover.rules import with_rules
from tilesat.model import REQUIRED, BareCover, Instance
from tilesat.model.arrays import Array, starts_of

ORDERS = ("best", "rows", "columns", "diagonals", "antidiagonals")
#: From this effort on, memory matters, and the longest diagonal holds some times a row's states.
_WIDE, _DIAGONAL_PENALTY = 30, 3.5


def laid_out(instance: Instance, order: str = "best", straight: bool = False) -> Placements:
    """Return the placements, with the cells in the order of the sweep.

    With ``straight``, a wide sweep keeps to an axis unless a diagonal is far narrower.
    """
    cover = (
        options_of(instance)
        if isinstance(instance, BareCover)
        else with_rules(_placements(instance))
    )
    axes, diagonals = along_axes(cover.cells), along_diagonals(cover.cells)
    named = {
        "rows": axes[0],
        "columns": axes[-1],
        "diagonals": diagonals[0],
        "antidiagonals": diagonals[1],
    }
    if order != "best":
        return cover.reordered(named[order])
    efforts = np.array([effort(frontier(cover, each)) for each in axes + diagonals])
    if straight and efforts.min() > _WIDE:
        efforts[len(axes) :] += _DIAGONAL_PENALTY
    return cover.reordered((axes + diagonals)[efforts.argmin()])


def effort(widths: Array) -> float:
    """Return a rough base-2 logarithm of the states in a sweep with these frontiers."""
    return float(np.logaddexp2.reduce(0.6 * widths, initial=0))


def _placements(instance: Instance) -> Placements:
    board, size = instance.board, np.array(instance.board.size)
    cells = np.argwhere(board.grid)
    number = np.append(np.where(board.grid.ravel(), np.cumsum(board.grid > 0) - 1, -1), -1)
    wrapped = np.isin(np.arange(board.ndim), board.wrap)
    rows: list[Array] = []
    labels, corners = [np.zeros((0, 2), np.int64)], [cells[:0]]
    for kind, piece in enumerate(instance.pieces if len(cells) else ()):
        if piece.area > len(cells):
            continue
        seen: set[tuple[int, ...]] = set()
        for orientation, shape in enumerate(piece.orientations(board.ndim)):
            corner, items = cells - shape[0], np.zeros((len(cells), 0), np.int64)
            for offset in shape:
                at = np.where(wrapped, (corner + offset) % size, corner + offset)
                inside = ((at >= 0) & (at < size)).all(axis=1)
                item = number[np.where(inside, np.ravel_multi_index(at.T, size, mode="clip"), -1)]
                corner, items = corner[item >= 0], np.column_stack([items, item])[item >= 0]
            if board.wrap:
                new = []
                for row, held in enumerate(map(tuple, np.sort(items).tolist())):
                    if len(set(held)) == piece.area and held not in seen:
                        seen.add(held)
                        new.append(row)
                corner, items = corner[new] % size, items[new]
            rows.append(items)
            corners.append(corner)
            labels.append(np.full((len(items), 2), (kind, orientation)))
            limits.enforce("placements", sum(map(len, rows)), "the number of placements")
    kinds, orientations = np.concatenate(labels).T
    return Placements(
        required=board.grid[board.grid > 0] == REQUIRED,
        start=starts_of(np.array([piece.area for piece in instance.pieces], np.int64)[kinds]),
        items=np.concatenate([np.zeros(0, np.int64), *(items.ravel() for items in rows)]),
        kind=kinds,
        amount=np.ones_like(kinds),
        pieces=instance.pieces,
        instance=instance,
        cells=cells,
        orientation=orientations,
        position=np.concatenate(corners),
    )
