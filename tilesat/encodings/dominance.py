"""Dominance clauses: forbid each small pattern whose cells have a lesser tiling.

A *pattern* is a few tiles in fixed relative positions. It is *dominated* if other tiles cover the
same cells and come earlier in the following order; swapping the two sets is an *exchange*.

Order placements by their first cell, then by their shape, so that horizontal comes first. Of two
tilings, the lesser is the one that has the least placement in which they differ. An exchange makes
a tiling lesser, so the least tiling holds no dominated pattern, and the clauses keep a tiling if
there is one. They drop other tilings, so they are of no use for counting.

Certificates depend on which patterns are found, so the search and its limits must stay as they are.
"""

import itertools
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tilesat.cover.placements import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.model import Array, Instance, Piece

#: The search for patterns ends after so many shapes have been tried on a cell, in all.
_MOST_TRIES = 400_000
#: The search keeps no more patterns than this.
_MOST_PATTERNS = 500
#: A side of an exchange has at most so many tiles for each cell of the largest piece. This is only
#: a cut-off: a pattern that is missed costs a clause, and loses no tiling.
_MOST_TILES_PER_CELL = 3
#: The search goes on to patterns with so many more tiles than the smallest pattern has.
_EXTRA_TILES = 1
#: A cell is one number with its coordinates as digits, which may be negative, in this base. So
#: adding numbers translates cells, and comparing numbers compares cells in reading order.
_BASE = 2**40

#: Each tile as its first cell, and the rank of its shape. The least tile comes first.
_Pattern = tuple[tuple[int, int], ...]


class _Shape(NamedTuple):
    """One orientation of a piece. Its *rank* is its place among all shapes, sorted."""

    #: Its cells as numbers, less the number of its first cell.
    offsets: list[int]
    kind: int
    orientation: int


class _Packing(NamedTuple):
    """Some tiles that do not overlap, and the cells that they cover."""

    tiles: _Pattern
    cells: frozenset[int]


def why_no_dominance(instance: Instance) -> str | None:
    """Return why an exchange of tiles is not safe on an instance, or ``None``."""
    if instance.rules:
        return "dominance clauses are unsound under rules"
    if instance.board.wrap:
        return "dominance clauses are unsound on a wrapped board, where no cell comes first"
    return None


def add_dominance(cover: Placements, cnf: Cnf) -> None:
    """Add a clause for each pattern, in each place where it fits."""
    board = cover.instance.board
    search = _cached_search(tuple(cover.pieces), board.ndim)
    first_cells = cover.cells[cover.items[cover.start[:-1]]]
    options_by_rank = [
        np.flatnonzero((cover.kind == shape.kind) & (cover.orientation == shape.orientation))
        for shape in search.shapes
    ]

    @lru_cache(maxsize=256)
    def variable_grid(rank: int) -> Array:
        """Return for each cell the variable of the shape that starts there, or 0 if none fits."""
        options = options_by_rank[rank]
        grid = np.zeros(board.size, np.int32)
        grid[tuple(first_cells[options].T)] = options + 1
        return grid

    for pattern in search.patterns:
        _, first_rank = pattern[0]
        origins = first_cells[options_by_rank[first_rank]]
        columns = [
            _look_up(variable_grid(rank), origins + _coordinates(cell, board.ndim))
            for cell, rank in pattern
        ]
        # Shape (origins, tiles of the pattern): each tile's variable, or 0 where it does not fit.
        rows = np.column_stack(columns).astype(np.int64)
        fits = rows.all(axis=1)
        cnf.add_rows(-rows[fits])


def _look_up(grid: Array, cells: Array) -> Array:
    """Return the grid's entry at each cell, and 0 for a cell outside it."""
    inside = np.all((cells >= 0) & (cells < grid.shape), axis=1)
    entries = np.zeros(len(cells), grid.dtype)
    entries[inside] = grid[tuple(cells[inside].T)]
    return entries


def _number(cell: tuple[int, ...]) -> int:
    """Return a cell as one number."""
    return sum(x * _BASE**place for place, x in enumerate(reversed(cell)))


def _coordinates(number: int, ndim: int) -> list[int]:
    """Return the cell that a number stands for."""
    half = _BASE // 2
    shifted = number + _number((half,) * ndim)  # No digit of this is negative.
    digits = [shifted // _BASE**place % _BASE for place in reversed(range(ndim))]
    return [digit - half for digit in digits]


def _shapes(pieces: tuple[Piece, ...], ndim: int) -> list[_Shape]:
    """Return the pieces' shapes, by rank."""
    shapes = []
    for kind, piece in enumerate(pieces):
        for orientation, cells in enumerate(piece.orientations(ndim)):
            offsets = [_number(cell) - _number(cells[0]) for cell in cells]
            shapes.append(_Shape(offsets, kind, orientation))
    return sorted(shapes)


class _PatternSearch:
    """Finds the dominated ``patterns`` of some pieces, smallest first.

    It grows two packings from one first cell, until they cover the same cells and so can be
    exchanged. Each step covers the first cell that only the other packing covers. An exchange must
    keep the number of each piece whose supply is limited.
    """

    def __init__(self, pieces: tuple[Piece, ...], ndim: int) -> None:
        self.shapes = _shapes(pieces, ndim)
        self.patterns: list[_Pattern] = []
        self._pieces = pieces
        self._largest_area = max((piece.area for piece in pieces), default=0)
        self._tries = 0
        self._find_patterns()

    def _find_patterns(self) -> None:
        size = 1  # The most tiles on either side of an exchange.
        last_size = _MOST_TILES_PER_CELL * self._largest_area
        while size <= last_size:
            found = set(self._exchanges(size))
            for pattern in sorted(found, key=lambda tiles: (len(tiles), tiles)):
                if len(self.patterns) < _MOST_PATTERNS and not self._holds_known_pattern(pattern):
                    self.patterns.append(pattern)
                    last_size = min(last_size, size + _EXTRA_TILES)
            size += 1

    def _exchanges(self, size: int) -> Iterator[_Pattern]:
        """Yield the greater side of each exchange that has at most ``size`` tiles a side."""
        single_tiles = [
            _Packing(tiles=((0, rank),), cells=frozenset(shape.offsets))
            for rank, shape in enumerate(self.shapes)
        ]
        # Both sides start on cell 0, and all later tiles after it, so these ranks decide the order.
        for lesser, greater in itertools.combinations(single_tiles, 2):
            yield from self._grow(greater, lesser, size)

    def _grow(self, greater: _Packing, lesser: _Packing, size: int) -> Iterator[_Pattern]:
        """Yield the greater side of each exchange that two packings can grow into."""
        greater_lacks = lesser.cells - greater.cells
        lesser_lacks = greater.cells - lesser.cells
        # Give up if the tiles that a side may still add cannot cover what it lacks.
        if len(greater_lacks) > (size - len(greater.tiles)) * self._largest_area:
            return
        if len(lesser_lacks) > (size - len(lesser.tiles)) * self._largest_area:
            return
        if not greater_lacks and not lesser_lacks:
            if self._limited_pieces(greater) == self._limited_pieces(lesser):
                yield tuple(sorted(greater.tiles))
            return
        cell = min(greater_lacks | lesser_lacks)
        if cell in greater_lacks:
            for grown in self._extensions(greater, cell):
                yield from self._grow(grown, lesser, size)
        else:
            for grown in self._extensions(lesser, cell):
                yield from self._grow(greater, grown, size)

    def _extensions(self, packing: _Packing, cell: int) -> Iterator[_Packing]:
        """Yield the packing with each further tile that covers a cell and starts after cell 0."""
        for rank, (offsets, _, _) in enumerate(self.shapes):
            for first in (cell - offset for offset in offsets if cell > offset):
                self._tries += 1
                if self._tries > _MOST_TRIES:
                    return
                laid = [first + offset for offset in offsets]
                if packing.cells.isdisjoint(laid):
                    yield _Packing((*packing.tiles, (first, rank)), packing.cells.union(laid))

    def _limited_pieces(self, packing: _Packing) -> Counter[int]:
        """Return how often a packing uses each piece whose supply is limited."""
        kinds = (self.shapes[rank].kind for _, rank in packing.tiles)
        return Counter(kind for kind in kinds if not self._pieces[kind].unlimited)

    def _holds_known_pattern(self, pattern: _Pattern) -> bool:
        """Say whether a pattern contains a translate of one that is forbidden already."""
        for known in self.patterns:
            for origin, _ in pattern:
                if all((origin + cell, rank) in pattern for cell, rank in known):
                    return True
        return False


_cached_search = lru_cache(maxsize=16)(_PatternSearch)
