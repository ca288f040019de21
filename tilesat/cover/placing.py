"""From an instance to its placements: slide each shape over the board."""

from collections.abc import Sequence

import numpy as np

from tilesat import limits
from tilesat.cover.named_cover import NamedCover, Problem
from tilesat.cover.placements import Placements, supplies_of
from tilesat.cover.rules import with_rules
from tilesat.model import REQUIRED, Board, Cell, Instance, Piece, Shape
from tilesat.model.arrays import Array, starts_of


def cover_of(problem: Problem) -> Placements | NamedCover:
    """Return a problem as an exact cover: an instance is placed, and a `NamedCover` is kept."""
    return placements(problem) if isinstance(problem, Instance) else problem


def placements(instance: Instance) -> Placements:
    """Return every way to lay one piece on the board. Tiles placed beforehand are not looked at.

    On a wrapped board a placement is its set of cells: a piece may not meet itself, and two
    positions that cover the same cells are one placement.

    >>> from tilesat.model.catalogue import named
    >>> cover = placements(Instance(Board((2, 3)), named("I2")))
    >>> cover.n_options, cover.name(6)
    (7, 'I2/1@0,2')
    """
    board = instance.board
    cells = np.argwhere(board.grid)
    number = board.numbering()  # A grid with the item of each cell.
    shapes = [_shapes_on(board, piece) for piece in instance.pieces]
    corners = [[_corners(board, shape) for shape in own] for own in shapes]
    total = sum(int(np.count_nonzero(fits)) for own in corners for fits in own)
    limits.enforce("placements", total, "the number of placements")

    # One block for each piece. Each concatenation starts with an empty array, in case of no pieces.
    blocks = [_lay(board, number, own, fits) for own, fits in zip(shapes, corners, strict=True)]
    counts = [len(items) for items, _, _ in blocks]
    none = np.zeros(0, np.int64)
    cover = Placements(
        required=board.grid[tuple(cells.T)] == REQUIRED,
        start=starts_of(np.repeat(np.array([p.area for p in instance.pieces], np.int64), counts)),
        items=np.concatenate([none, *(items.ravel() for items, _, _ in blocks)]),
        kind=np.repeat(np.arange(len(blocks)), counts),
        amount=np.ones(sum(counts), np.int64),
        supplies=supplies_of(instance),
        instance=instance,
        cells=cells,
        orientation=np.concatenate([none, *(orientation for _, orientation, _ in blocks)]),
        position=np.concatenate([cells[:0], *(position for _, _, position in blocks)]),
    )
    return with_rules(cover)


def _shapes_on(board: Board, piece: Piece) -> Sequence[Shape]:
    """Return a piece's orientations, with coordinates taken modulo the side along wrapped axes."""
    if piece.area > board.area:
        return ()
    shapes = piece.orientations(board.ndim)
    if not board.wrap:
        return shapes

    def wound(cell: Cell) -> Cell:
        return tuple(
            x % board.size[axis] if axis in board.wrap else x for axis, x in enumerate(cell)
        )

    return [tuple(map(wound, shape)) for shape in shapes]


def _corners(board: Board, shape: Shape) -> Array:
    """Return a boolean array over the positions at which the shape lies on cells only."""
    # Along each axis: the shape's greatest offset, and the number of positions for its corner.
    reach = [*map(max, zip(*shape, strict=True))]
    room = [
        side if axis in board.wrap else side - reach[axis] for axis, side in enumerate(board.size)
    ]
    if min(room) <= 0:
        return np.zeros((0,) * board.ndim, bool)
    present = board.grid > 0
    if board.wrap:
        padding = [(0, reach[axis] if axis in board.wrap else 0) for axis in range(board.ndim)]
        present = np.pad(present, padding, mode="wrap")
    fits = np.ones(room, bool)
    for cell in shape:
        fits &= present[tuple(slice(x, x + n) for x, n in zip(cell, room, strict=True))]
    return fits


def _lay(
    board: Board, number: Array, shapes: Sequence[Shape], corners: Sequence[Array]
) -> tuple[Array, Array, Array]:
    """Return the items (one placement a row), orientations and positions of one piece."""
    if not shapes:
        none = np.zeros(0, np.int64)
        return none, none, np.zeros((0, board.ndim), np.int64)
    positions = [np.argwhere(fits) for fits in corners]
    orientation = np.repeat(np.arange(len(shapes)), [len(at) for at in positions])
    position = np.concatenate(positions)
    rows = (_items(board, number, shape, at) for shape, at in zip(shapes, positions, strict=True))
    items = np.concatenate(list(rows))
    if not board.wrap:
        return items, orientation, position
    # On a wrapped board, keep one placement for each set of cells, and none that has a cell twice.
    items.sort(axis=1)
    _, firsts = np.unique(items, axis=0, return_index=True)
    keep = np.sort(firsts)
    meets_itself = (np.diff(items[keep], axis=1) == 0).any(axis=1)
    keep = keep[~meets_itself]
    return items[keep], orientation[keep], position[keep]


def _items(board: Board, number: Array, shape: Shape, positions: Array) -> Array:
    """Return the items of a shape at each of some positions, one position a row."""
    coordinates = tuple(
        (positions[:, axis, None] + offsets) % max(1, board.size[axis])
        for axis, offsets in enumerate(np.array(shape).T)
    )
    items: Array = number[coordinates]
    return items
