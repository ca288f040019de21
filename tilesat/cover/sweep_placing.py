"""The profile DP's own placements, and its choice of sweep.

The other solvers slide whole shapes over the board. Here a shape's first cell is put on every cell
in turn, and its other cells are looked up. The two ways share no code that finds placements, so a
bug in one of them shows as a disagreement between solvers.
"""

import numpy as np

from tilesat import limits
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import NamedCover
from tilesat.cover.orders import along_axes, along_diagonals, frontier
from tilesat.cover.placements import Placements, supplies_of
from tilesat.cover.rules import with_rules
from tilesat.errors import Declined
from tilesat.model import REQUIRED, Board, Instance, Shape
from tilesat.model.arrays import Array, starts_of

ORDERS = ("best", "rows", "columns", "diagonals", "antidiagonals")
#: A sweep whose `effort` is greater than this is *wide*: its memory matters.
_WIDE = 30
#: The base-2 logarithm of how many times more states the longest diagonal holds than a row.
_DIAGONAL_PENALTY = 3.5
#: The base-2 logarithm of the factor by which one more cell in the frontier multiplies the states.
_BITS_A_CELL = 0.6
#: A frontier of more cells is declined.
_WIDEST_FRONTIER = 1024
#: A second direction is used only if its frontier is within this factor of the first one's.
_COMPARABLE = 1.5
_NO_CELL = -1


def laid_out(instance: Instance, order: str = "best", *, straight: bool = False) -> Placements:
    """Return the placements, with the cells in the order of the sweep.

    With ``straight``, a wide sweep keeps to an axis unless a diagonal is far narrower.
    """
    cover = with_rules(_placements(instance))
    axes = along_axes(cover.cells)
    diagonals = along_diagonals(cover.cells)
    if order != "best":
        named = dict(zip(ORDERS[1:], [axes[0], axes[-1], *diagonals], strict=True))
        return cover.reordered(named[order])
    candidates = axes + diagonals
    efforts = _efforts(cover, candidates)
    if straight and efforts.min() > _WIDE:
        efforts[len(axes) :] += _DIAGONAL_PENALTY
    return cover.reordered(candidates[efforts.argmin()])


def forwards_or_backwards(cover: NamedCover) -> NamedCover:
    """Return a `NamedCover` with its items in order or reversed, whichever takes less effort."""
    forwards = np.arange(cover.n_items)
    candidates = [forwards, forwards[::-1]]
    return cover.reordered(candidates[_efforts(cover, candidates).argmin()])


def directions(cover: ExactCover) -> list[Array]:
    """Return the one or two orders that take the least effort, each followed by its reverse."""
    orders = [np.arange(cover.n_items)]
    if isinstance(cover, Placements):
        candidates = along_axes(cover.cells) + along_diagonals(cover.cells)
        orders = [candidates[best] for best in np.argsort(_efforts(cover, candidates))[:2]]
    widths = [frontier(cover, order).max(initial=0) for order in orders]
    if widths[-1] > _COMPARABLE * widths[0]:
        del orders[-1]
    return [way for order in orders for way in (order, order[::-1])]


def check_can_sweep(cover: ExactCover, order: Array | None = None) -> None:
    """Decline a sweep whose frontier is so wide that even its program would be huge."""
    width = frontier(cover, order).max(initial=0)
    if width > _WIDEST_FRONTIER:
        raise Declined(f"the frontier is {width} cells wide, far too wide to sweep")


def effort(widths: Array) -> float:
    """Return a rough base-2 logarithm of the states in a sweep with these frontiers."""
    return float(np.logaddexp2.reduce(_BITS_A_CELL * widths, initial=0))


def _efforts(cover: ExactCover, orders: list[Array]) -> Array:
    return np.array([effort(frontier(cover, order)) for order in orders])


def _placements(instance: Instance) -> Placements:
    board = instance.board
    lookup = _Lookup(board)
    cells = lookup.cells
    # For each shape, with a row for each placement: its items, (kind, orientation), and corner.
    blocks: list[Array] = []
    labels = [np.zeros((0, 2), np.int64)]
    positions = [cells[:0]]
    for kind, piece in enumerate(instance.pieces):
        if piece.area > len(cells):
            continue
        seen: set[tuple[int, ...]] = set()
        for orientation, shape in enumerate(piece.orientations(board.ndim)):
            corners, items = lookup.fitting(shape)
            if board.wrap:
                keep = _new_and_whole(items, seen)
                corners = corners[keep] % board.size
                items = items[keep]
            blocks.append(items)
            positions.append(corners)
            labels.append(np.full((len(items), 2), (kind, orientation)))
            limits.enforce("placements", sum(map(len, blocks)), "the number of placements")
    kinds, orientations = np.concatenate(labels).T
    areas = np.array([piece.area for piece in instance.pieces], np.int64)
    return Placements(
        required=board.grid[board.grid > 0] == REQUIRED,
        start=starts_of(areas[kinds]),
        items=np.concatenate([np.zeros(0, np.int64), *(items.ravel() for items in blocks)]),
        kind=kinds,
        amount=np.ones_like(kinds),
        supplies=supplies_of(instance),
        instance=instance,
        cells=cells,
        orientation=orientations,
        position=np.concatenate(positions),
    )


class _Lookup:
    """Finds the item at any place, on the board or off it."""

    def __init__(self, board: Board) -> None:
        self.cells = np.argwhere(board.grid)
        self.size = np.array(board.size)
        self.is_wrapped = np.isin(np.arange(board.ndim), board.wrap)
        is_cell = board.grid.ravel() > 0
        self.item_by_place = np.where(is_cell, np.cumsum(is_cell) - 1, _NO_CELL)

    def items_at(self, places: Array) -> Array:
        places = np.where(self.is_wrapped, places % self.size, places)
        is_inside = ((places >= 0) & (places < self.size)).all(axis=1)
        flat = np.ravel_multi_index(places.T, self.size, mode="clip")
        return np.where(is_inside, self.item_by_place[flat], _NO_CELL)

    def fitting(self, shape: Shape) -> tuple[Array, Array]:
        """Return each corner at which a shape lies on cells alone, and its items there."""
        corners = self.cells - shape[0]
        items = np.zeros((len(corners), 0), np.int64)
        for offset in shape:
            item = self.items_at(corners + offset)
            fits = item != _NO_CELL
            corners = corners[fits]
            items = np.column_stack([items, item])[fits]
        return corners, items


def _new_and_whole(items: Array, seen: set[tuple[int, ...]]) -> list[int]:
    """Return the rows that hold no item twice and are not in ``seen``, and add them to ``seen``."""
    keep = []
    for row, held in enumerate(map(tuple, np.sort(items).tolist())):
        if len(set(held)) == len(held) and held not in seen:
            seen.add(held)
            keep.append(row)
    return keep
