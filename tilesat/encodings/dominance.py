"""Dominance clauses: forbid each small pattern whose cells have a lesser tiling.

Order placements by their first cell, then by their shape, so that horizontal comes first. Order
tilings by the least placement that is in one and not in the other. The least tiling holds no such
pattern, so the clauses keep a tiling if there is one. They change every count.

Certificates depend on which patterns are found, so the search and its limits must stay as they are.
"""

import itertools
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from tilesat.cover.exact_cover import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.model import Array, Instance, Piece

#: The search ends after so many shapes have been tried on a cell, or so many patterns found.
_MOST_TRIES, _MOST_PATTERNS = 400_000, 500
#: It goes on for patterns of so many more pieces than the smallest.
_FURTHER = 1
#: A cell is one number with its coordinates as digits, which may be negative, in this base.
_BASE = 2**40

#: Each tile as its first cell, and the rank of its shape. The least tile comes first.
_Pattern = tuple[tuple[int, int], ...]


def why_no_dominance(instance: Instance) -> str | None:
    """Return why an exchange of tiles is not safe on an instance, or ``None``."""
    if instance.demands:
        return "dominance clauses are unsound under rules, and need a board"
    if instance.board.wrap:
        return "dominance clauses are unsound on a wrapped board, where no cell comes first"
    return None


def add_dominance(cover: Placements, cnf: Cnf) -> None:
    """Add a clause for each pattern, in each place where it fits."""
    board = cover.instance.board
    search = _search(tuple(cover.pieces), board.ndim)
    firsts = cover.cells[cover.items[cover.start[:-1]]]
    own = [
        np.flatnonzero((cover.kind == k) & (cover.orientation == o)) for _, k, o in search.shapes
    ]

    @lru_cache(maxsize=256)
    def variables(rank: int) -> Array:
        table = np.zeros(board.size, np.int32)
        table[tuple(firsts[own[rank]].T)] = own[rank] + 1
        return table

    for pattern in search.patterns:
        origins, columns = firsts[own[pattern[0][1]]], []
        for cell, rank in pattern:
            at = origins + _coordinates(cell, board.ndim)
            inside = np.all((at >= 0) & (at < board.size), axis=1, keepdims=True)
            columns.append(variables(rank)[tuple((at * inside).T)] * inside.ravel())
        rows = np.column_stack(columns).astype(np.int64)
        cnf.add_rows(-rows[rows.all(axis=1)])


def _number(cell: tuple[int, ...]) -> int:
    return sum(x * _BASE**place for place, x in enumerate(reversed(cell)))


def _coordinates(number: int, ndim: int) -> list[int]:
    shifted = number + _number((_BASE // 2,) * ndim)
    return [shifted // _BASE**place % _BASE - _BASE // 2 for place in reversed(range(ndim))]


class _Search:
    """Grows two packings from one first cell, until they cover the same cells.

    Each step covers the first cell that only the other packing covers. An exchange must keep the
    number of each piece whose supply is limited.
    """

    def __init__(self, pieces: tuple[Piece, ...], ndim: int) -> None:
        self.shapes = sorted(
            ([_number(cell) - _number(shape[0]) for cell in shape], kind, orientation)
            for kind, piece in enumerate(pieces)
            for orientation, shape in enumerate(piece.orientations(ndim))
        )
        self._pieces, self._tries = pieces, 0
        self._largest = max((piece.area for piece in pieces), default=0)
        self.patterns: dict[_Pattern, None] = {}
        size, last = 0, 3 * self._largest
        while (size := size + 1) <= last:
            for pattern in sorted(set(self._exchanges(size)), key=lambda p: (len(p), p)):
                if len(self.patterns) < _MOST_PATTERNS and not self._holds_another(pattern):
                    self.patterns[pattern], last = None, min(last, size + _FURTHER)

    def _exchanges(self, size: int) -> Iterator[_Pattern]:
        """Yield the greater side of each exchange that has at most ``size`` tiles a side."""
        for lesser, greater in itertools.combinations(range(len(self.shapes)), 2):
            cells = [frozenset(self.shapes[rank][0]) for rank in (greater, lesser)]
            yield from self._grow([((0, greater),), ((0, lesser),)], cells, size)

    def _grow(
        self, tiles: list[_Pattern], cells: list[frozenset[int]], size: int
    ) -> Iterator[_Pattern]:
        lacking = cells[1] - cells[0], cells[0] - cells[1]
        if any(len(lacking[side]) > (size - len(tiles[side])) * self._largest for side in (0, 1)):
            return
        if not any(lacking):
            if self._limited(tiles[0]) == self._limited(tiles[1]):
                yield tuple(sorted(tiles[0]))
            return
        cell = min(lacking[0] | lacking[1])
        side = int(cell in lacking[1])
        for rank, (offsets, _, _) in enumerate(self.shapes):
            for first in (cell - offset for offset in offsets if cell > offset):
                self._tries += 1
                if self._tries > _MOST_TRIES:
                    return
                if cells[side].isdisjoint(laid := [first + offset for offset in offsets]):
                    more, wider = list(tiles), list(cells)
                    more[side], wider[side] = (*tiles[side], (first, rank)), cells[side].union(laid)
                    yield from self._grow(more, wider, size)

    def _limited(self, tiles: _Pattern) -> Counter[int]:
        kinds = (self.shapes[rank][1] for _, rank in tiles)
        return Counter(kind for kind in kinds if not self._pieces[kind].unlimited)

    def _holds_another(self, pattern: _Pattern) -> bool:
        return any(
            all((first + cell, rank) in pattern for cell, rank in known)
            for known in self.patterns
            for first, _ in pattern
        )


_search = lru_cache(maxsize=16)(_Search)
