"""One pass of a beam over the board."""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.beam.kernels import Beam, Moves, admit, extend
from tilesat.algorithms.beam.tables import BeamTables
from tilesat.model.arrays import Array

#: So many moves are sorted for each place in the beam, since some are repeats or dead ends.
_SHORTLIST = 4
#: A move takes 24 bytes in `Moves`, and up to 16 more in the arrays with which `_best` ranks it.
_BYTES_PER_MOVE = 24 + 16


class BeamResult(NamedTuple):
    """The ``options`` of a tiling, if one was found; and in ``nodes``, how many packings were kept.

    The pass was ``exhaustive`` if it dropped no packing for lack of room, so that a wider beam
    would find nothing more.
    """

    options: Array | None
    nodes: int
    exhaustive: bool


def bytes_per_place(tables: BeamTables) -> int:
    """Return the memory that a pass may need for each unit of its width."""
    words = tables.masks.shape[2] + len(tables.account) + 3  # With a cell, a key and a score.
    packing = 8 * words + int(tables.supply.nbytes)
    moves = _BYTES_PER_MOVE * _most_options(tables)
    history = 8 * len(tables.neighbours)
    return int(2 * packing + moves + history)


def beam_pass(tables: BeamTables, worth: Array, edge: float, width: int) -> BeamResult:
    """Pass over the board, and keep the ``width`` most promising packings of each length.

    `extend` says how ``worth`` and ``edge`` score a packing.
    """
    n_cells = len(tables.neighbours)
    beam = _empty_beam(tables, width)
    beam.left[0] = tables.supply
    beam.account[0] = tables.account
    next_beam = _empty_beam(tables, width)
    moves = _empty_moves(width * _most_options(tables) + 1)
    # A hash set that the shortlist fills to less than half, and the marks and queue of the floods.
    seen = np.empty(2 << (_SHORTLIST * width).bit_length(), np.int64)
    scratch = np.zeros((2, n_cells + 16), np.int64)
    size = 1
    exhaustive = True
    history = []  # For each length: the parent of each packing, and its last option.
    while beam.cell[size - 1] < n_cells:  # A tiling, if there is one, is the last packing.
        n_moves = extend(tables, worth, edge, beam, size, moves)
        order = _best(moves.promise[:n_moves], _SHORTLIST * width)
        seen.fill(-1)
        n_admitted = admit(tables, beam, moves, order, seen, scratch, next_beam)
        if n_admitted >= width or len(order) < n_moves:
            exhaustive = False
        if n_admitted == 0:
            break
        admitted = order[:n_admitted]
        history.append((moves.parent[admitted], moves.option[admitted]))
        beam, next_beam = next_beam, beam
        size = n_admitted
    options = _traced(history, size - 1) if beam.cell[size - 1] == n_cells else None
    nodes = sum(len(parents) for parents, _ in history)
    return BeamResult(options, nodes, exhaustive)


def _most_options(tables: BeamTables) -> int:
    """Return the most options that begin at any one cell."""
    return int(np.diff(tables.first).max())


def _empty_beam(tables: BeamTables, width: int) -> Beam:
    return Beam(
        cell=np.zeros(width, np.int64),
        window=np.zeros((width, tables.masks.shape[2]), np.uint64),
        left=np.zeros((width, len(tables.supply)), np.int32),
        account=np.zeros((width, len(tables.account))),
        key=np.zeros(width, np.int64),
        score=np.zeros(width),
    )


def _empty_moves(room: int) -> Moves:
    return Moves(
        parent=np.empty(room, np.uint32),
        option=np.empty(room, np.uint32),
        score=np.empty(room),
        promise=np.empty(room),
    )


def _best(promise: Array, most: int) -> Array:
    """Return the indices of the ``most`` greatest promises, from the greatest down."""
    if len(promise) <= most:
        return np.argsort(-promise)
    chosen = np.argpartition(promise, -most)[-most:]
    best: Array = chosen[np.argsort(-promise[chosen])]
    return best


def _traced(history: list[tuple[Array, Array]], row: int) -> Array:
    """Return the options of the packing in a ``row`` of the last beam, by following its parents."""
    options = []
    for parents, laid in reversed(history):
        options.append(laid[row])
        row = parents[row]
    return np.array(options, np.int64)
