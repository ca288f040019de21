"""A tiling, or a packing: pieces and the cells that they cover."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tilesat.arguments import listed, text, wholes
from tilesat.errors import InputError
from tilesat.model.arrays import Array, as_lists, starts_of, take_rows
from tilesat.model.board import Cell
from tilesat.notebook import Drawable

#: A ``repr`` lists up to so many tiles.
_MOST_LISTED = 12


class _TileFields(NamedTuple):
    """The base of `Tile`, since a named tuple itself cannot check what it is given."""

    piece: str
    cells: tuple[Cell, ...]


class Tile(_TileFields):
    """One piece, laid down: the ``piece``'s name, and the ``cells`` that it covers."""

    __slots__ = ()

    def __new__(cls, piece: str, cells: Iterable[Sequence[int]]) -> Tile:
        name, given = _name_and_cells((piece, cells))
        checked = tuple(wholes(cell, f"a cell of {name}") for cell in given)
        return super().__new__(cls, name, checked)


class Tiling(Drawable):
    """A collection of `Tile`. Two are equal when they hold the same tiles, in whatever order.

    It is kept in arrays, so that a million cells take megabytes: tile ``i`` is piece
    ``names[piece[i]]`` on the rows ``cells[start[i]:start[i + 1]]``.

    >>> list(Tiling([("I2", [(0, 0), (0, 1)])]))
    [Tile(piece='I2', cells=((0, 0), (0, 1)))]
    """

    names: tuple[str, ...]
    piece: Array
    start: Array
    cells: Array

    def __init__(self, tiles: Iterable[tuple[str, Iterable[Sequence[int]]]] = ()) -> None:
        pairs = [_name_and_cells(tile) for tile in listed(tiles, "the tiles of a tiling")]
        self.names = tuple(dict.fromkeys(name for name, _ in pairs))
        number_of = {name: number for number, name in enumerate(self.names)}
        self.piece = np.array([number_of[name] for name, _ in pairs], np.int64)
        self.start = starts_of(np.array([len(cells) for _, cells in pairs], np.int64))
        self.cells = _cell_array([cell for _, cells in pairs for cell in cells])

    @classmethod
    def from_arrays(cls, names: Sequence[str], piece: Array, start: Array, cells: Array) -> Tiling:
        """Wrap the arrays described above, without copying them."""
        tiling = cls.__new__(cls)
        tiling.names = tuple(names)
        tiling.piece = piece
        tiling.start = start
        tiling.cells = cells
        return tiling

    @classmethod
    def join(cls, parts: Iterable[Tiling]) -> Tiling:
        """Return the tiles of all parts together."""
        filled = [part for part in parts if len(part)]
        if len(filled) <= 1:
            return filled[0] if filled else cls()
        names = list(dict.fromkeys(name for part in filled for name in part.names))
        pieces = []
        for part in filled:
            renumbered = np.array([names.index(name) for name in part.names])
            pieces.append(renumbered[part.piece])
        areas = np.concatenate([np.diff(part.start) for part in filled])
        cells = np.concatenate([part.cells for part in filled])
        return cls.from_arrays(names, np.concatenate(pieces), starts_of(areas), cells)

    def shifted(self, offset: Sequence[int]) -> Tiling:
        """Return the tiling moved by ``offset``."""
        if not len(self):
            return self
        return Tiling.from_arrays(self.names, self.piece, self.start, self.cells + offset)

    def only(self, numbers: Array) -> Tiling:
        """Return just the tiles with these numbers."""
        start, rows = take_rows(self.start, np.arange(self.area), numbers)
        return Tiling.from_arrays(self.names, self.piece[numbers], start, self.cells[rows])

    @property
    def area(self) -> int:
        """The number of cells covered."""
        return len(self.cells)

    def uses(self) -> Counter[str]:
        """Return how often each piece is used."""
        times = np.bincount(self.piece, minlength=len(self.names)).tolist()
        return Counter({name: n for name, n in zip(self.names, times, strict=True) if n})

    def to_json(self) -> list[dict[str, Any]]:
        """Return ``[{"piece": name, "cells": [[row, col], ...]}, ...]``."""
        tiles = zip(self.piece.tolist(), as_lists(self.start, self.cells), strict=True)
        return [{"piece": self.names[piece], "cells": cells} for piece, cells in tiles]

    def __iter__(self) -> Iterator[Tile]:
        for tile in self.to_json():
            cells = tuple(sorted(map(tuple, tile["cells"])))
            yield Tile._make((tile["piece"], cells))  # This skips the checks, which are slow.

    def __len__(self) -> int:
        return len(self.piece)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tiling) and sorted(self) == sorted(other)

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __repr__(self) -> str:
        if len(self) > _MOST_LISTED:
            return f"<Tiling of {self.area} cells by {len(self)} pieces>"
        return f"Tiling({[tuple(tile) for tile in self]})"


def _name_and_cells(tile: object) -> tuple[str, list[Any]]:
    pair = listed(tile, "a tile, which is a piece's name and its cells,")
    if len(pair) != 2:
        raise InputError(f"a tile is a piece's name and its cells, not {tile!r:.60}")
    return text(pair[0], "the name in a tile"), listed(pair[1], f"the cells of a tile {pair[0]}")


def _cell_array(cells: list[Any]) -> Array:
    """Check some cells, and return them one a row."""
    if not cells:
        return np.zeros((0, 0), np.int64)
    malformed = "the cells of a tiling are lists of whole numbers, all of one length"
    try:
        array = np.array(cells)
    except ValueError:
        raise InputError(malformed) from None
    if array.ndim != 2 or array.dtype.kind not in "iu":
        raise InputError(malformed)
    return array.astype(np.int64, copy=False)
