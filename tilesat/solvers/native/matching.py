"""Dominoes by maximum flow: a tiling is a perfect matching of black cells with white ones.

If there is none, the cells of one colour that alternating paths reach from an unmatched cell
violate Hall's condition: they outnumber their neighbours.
"""

from typing import Any

import numpy as np
from scipy.sparse import csgraph, csr_array

from tilesat.checking.arguments import argument
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.model import Array, Instance, Question, Solve, Tiling, Untileable
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver


class Matching(Solver):
    """Tiles a region with dominoes, or refutes it with a Hall set, in polynomial time.

    It takes any holes, any number of dimensions, and wrapped sides of even length.
    """

    name = "matching"
    summary = "dominoes by maximum flow; refutes with a Hall set"
    questions = frozenset({"solve"})

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        board = instance.board
        if not all(piece.is_domino and piece.unlimited for piece in instance.pieces):
            return "it takes only dominoes, in unlimited supply"
        wraps_odd_side = any(board.size[axis] % 2 == 1 for axis in board.wrap)
        if len(board.optional_array) or wraps_odd_side:
            return "it takes neither optional cells nor a wrapped side of odd length"
        return None

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        with run.encoding():
            cover = placements(instance)
            white = cover.cells.sum(axis=1) % 2 == 1
            # Each placement is an arc from its black cell, the tail, to its white one, the head.
            ends = cover.items.reshape(-1, 2)
            starts_white = white[ends[:, :1]]
            tails, heads = np.where(starts_white, ends[:, ::-1], ends).T
        partner = _matching(white, tails, heads)
        if (partner >= 0).all():
            used = np.flatnonzero(partner[tails] == heads)
            # Several placements may join the same two cells.
            _, one_for_each_tail = np.unique(tails[used], return_index=True)
            return cover.tiling(used[one_for_each_tail])

        unmatched = int(np.argmin(partner))
        # Turn the arcs round if need be, so that they start on the unmatched cell's colour.
        if white[unmatched]:
            tails, heads = heads, tails
        return _by_hall_set(cover, partner, unmatched, tails, heads)


def _by_hall_set(
    cover: Placements, partner: Array, unmatched: int, tails: Array, heads: Array
) -> Untileable:
    """Refute by the cells that alternating paths reach from ``unmatched``, of the tails' colour."""
    # Every neighbour of a reached cell is matched, or the matching could be made larger.
    matched = partner[heads] >= 0
    onwards = _graph(cover.n_items, tails[matched], partner[heads[matched]])
    hall_set = csgraph.breadth_first_order(onwards, unmatched, return_predecessors=False)
    neighbours = partner[hall_set[1:]]  # The first is the unmatched cell.
    # The certificate: no domino weighs less than 0, yet the whole board weighs -1.
    weights = np.zeros(cover.n_items, np.int64)
    weights[hall_set] = -1
    weights[neighbours] = 1
    reason = (
        f"There are {len(hall_set)} cells of one chessboard colour with only {len(neighbours)} "
        "neighbours between them, and each needs one of its own."
    )
    return argument("hall", reason, cover.cells, weights)


def _graph(nodes: int, tails: Array, heads: Array) -> csr_array:
    ends = tails.astype(np.int32), heads.astype(np.int32)
    return csr_array((np.ones(len(tails), np.int32), ends), shape=(nodes, nodes))


def _matching(white: Array, tails: Array, heads: Array) -> Array:
    """Return each cell's partner in a maximum matching, or -1."""
    n = len(white)
    cells = np.arange(n)
    source = n
    sink = n + 1
    # Add an arc from the source to each black cell, and from each white cell to the sink.
    network = _graph(
        n + 2,
        np.append(tails, np.where(white, cells, source)),
        np.append(heads, np.where(white, sink, cells)),
    )
    flow = csgraph.maximum_flow(network, source, sink).flow.tocoo()
    # The flow matrix has each arc backwards too, negated, so both ends get their partner.
    inner = (flow.data != 0) & (flow.row < n) & (flow.col < n)
    partner = np.full(n, -1)
    partner[flow.row[inner]] = flow.col[inner]
    return partner


SOLVER = Matching
