"""Dominoes by maximum flow: a tiling is a perfect matching of black cells with white ones.

If there is none, the cells that alternating paths reach from an unmatched one violate Hall's
condition: they have fewer neighbours than they are many.
"""

from typing import Any

import numpy as np
from scipy.sparse import csgraph, csr_array

from tilesat.checking.arguments import argument
from tilesat.cover.placing import placements
from tilesat.model import Array, Instance, Question, Solve, Tiling, Untileable
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver


class Matching(Solver):
    """Any holes, any number of dimensions, and wrapped sides of even length."""

    name = "matching"
    summary = "dominoes by maximum flow; refutes with a Hall set"
    questions = frozenset({"solve"})

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        board = instance.board
        if not all(piece.is_domino and piece.unlimited for piece in instance.pieces):
            return "it takes only dominoes, in unlimited supply"
        if len(board.optional_array) or any(board.size[axis] % 2 for axis in board.wrap):
            return "it takes neither optional cells nor a wrapped side of odd length"
        return None

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        with run.encoding():
            cover = placements(instance)
            n, white = cover.n_items, cover.cells.sum(axis=1) % 2 == 1
            ends = cover.items.reshape(-1, 2)
            tails, heads = np.where(white[ends[:, :1]], ends[:, ::-1], ends).T
        partner = _matching(white, tails, heads)
        if (partner >= 0).all():
            used = np.flatnonzero(partner[tails] == heads)
            return cover.tiling(used[np.unique(tails[used], return_index=True)[1]])

        lonely = int(np.argmin(partner))
        if white[lonely]:
            tails, heads = heads, tails
        # Every neighbour of a reached cell is matched, or the matching could be made larger.
        matched = partner[heads] >= 0
        onwards = _graph(n, tails[matched], partner[heads[matched]])
        crowd = csgraph.breadth_first_order(onwards, lonely, return_predecessors=False)
        weights = np.zeros(n, np.int64)
        weights[crowd], weights[partner[crowd[1:]]] = -1, 1
        reason = (
            f"There are {len(crowd)} cells of one chessboard colour with only {len(crowd) - 1} "
            "neighbours between them, and each needs one of its own."
        )
        return argument("hall", reason, cover.cells, weights)


def _graph(nodes: int, tails: Array, heads: Array) -> csr_array:
    ends = tails.astype(np.int32), heads.astype(np.int32)
    return csr_array((np.ones(len(tails), np.int32), ends), shape=(nodes, nodes))


def _matching(white: Array, tails: Array, heads: Array) -> Array:
    """Return each cell's partner in a maximum matching, or -1."""
    n = len(white)
    source, sink, cells = n, n + 1, np.arange(n)
    network = _graph(
        n + 2,
        np.append(tails, np.where(white, cells, source)),
        np.append(heads, np.where(white, sink, cells)),
    )
    flow = csgraph.maximum_flow(network, source, sink).flow.tocoo()
    inner = (flow.data != 0) & (flow.row < n) & (flow.col < n)
    partner = np.full(n, -1)
    partner[flow.row[inner]] = flow.col[inner]
    return partner


SOLVER = Matching
