"""One pass of a beam over the board."""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.beam.kernels import Beam, Moves, admit, extend
from tilesat.algorithms.beam.tables import Tables
from tilesat.model.arrays import Array

#: So many moves are sorted for each place in the beam, since some are repeats or dead ends.
_SHORTLIST = 4


class Outcome(NamedTuple):
    """The ``options`` of a tiling, if one was found, after so many ``nodes``.

    The pass was ``whole`` if it dropped no packing, so that a wider one would find nothing more.
    """

    options: Array | None
    nodes: int
    whole: bool


def bytes_per_place(tables: Tables) -> int:
    """Return the memory that a pass may need for each unit of its width."""
    rows = 8 * (tables.masks.shape[2] + len(tables.account) + 3) + tables.supply.nbytes
    return 2 * int(rows) + 40 * int(np.diff(tables.first).max()) + 8 * len(tables.neighbours)


def sweep(tables: Tables, worth: Array, edge: float, width: int) -> Outcome:
    """Keep the ``width`` most promising packings of each length."""
    cells, room = len(tables.neighbours), width * int(np.diff(tables.first).max()) + 1
    beam, new = _empty(tables, width), _empty(tables, width)
    beam.left[0], beam.account[0] = tables.supply, tables.account
    moves = Moves(*np.empty((2, room), np.uint32), *np.empty((2, room)))
    seen = np.empty(2 << (_SHORTLIST * width).bit_length(), np.int64)
    scratch = np.zeros((2, cells + 16), np.int64)
    size, whole, history = 1, True, []
    while beam.cell[size - 1] < cells:
        found = extend(tables, worth, edge, beam, size, moves)
        order = _best(moves.promise[:found], _SHORTLIST * width)
        seen.fill(-1)
        made = admit(tables, beam, moves, order, seen, scratch, new)
        whole &= made < width and len(order) == found
        if not made:
            break
        history.append((moves.parent[order[:made]], moves.option[order[:made]]))
        beam, new, size = new, beam, made
    options = _traced(history, size - 1) if beam.cell[size - 1] == cells else None
    nodes = sum(len(parents) for parents, _ in history)
    return Outcome(options, nodes, whole)


def _empty(tables: Tables, width: int) -> Beam:
    return Beam(
        np.zeros(width, np.int64),
        np.zeros((width, tables.masks.shape[2]), np.uint64),
        np.zeros((width, len(tables.supply)), np.int32),
        np.zeros((width, len(tables.account))),
        np.zeros(width, np.int64),
        np.zeros(width),
    )


def _best(promise: Array, most: int) -> Array:
    """Return the places of the greatest values, from the greatest down."""
    if len(promise) <= most:
        return np.argsort(-promise)
    chosen = np.argpartition(promise, -most)[-most:]
    best: Array = chosen[np.argsort(-promise[chosen])]
    return best


def _traced(history: list[tuple[Array, Array]], row: int) -> Array:
    options = []
    for parents, laid in reversed(history):
        options.append(laid[row])
        row = parents[row]
    return np.array(options, np.int64)
