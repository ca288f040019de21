"""A tiling, or a packing: pieces and the cells that they cover."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tilesat.arguments import listed, text, wholes
from tilesat.errors import InputError
from tilesat.model.arrays import Array, as_lists, starts_of
from tilesat.model.board import Cell
from tilesat.model.display import Drawable


class _Tile(NamedTuple):
    piece: str
    cells: tuple[Cell, ...]


class Tile(_Tile):
    """One piece, laid down: the ``piece``'s name, and the ``cells`` that it covers."""

    __slots__ = ()

    def __new__(cls, piece: str, cells: Iterable[Sequence[int]]) -> Tile:
        name, own = _pair((piece, cells))
        return super().__new__(cls, name, tuple(wholes(cell, f"a cell of {name}") for cell in own))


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
        pairs = [_pair(tile) for tile in listed(tiles, "the tiles of a tiling")]
        number = {name: i for i, name in enumerate(dict.fromkeys(name for name, _ in pairs))}
        self.names = tuple(number)
        self.piece = np.array([number[name] for name, _ in pairs], np.int64)
        self.start = starts_of(np.array([len(cells) for _, cells in pairs], np.int64))
        flat = [cell for _, cells in pairs for cell in cells]
        try:
            self.cells = np.array(flat) if flat else np.zeros((0, 0), np.int64)
        except ValueError:
            self.cells = np.zeros(0)
        if self.cells.ndim != 2 or self.cells.dtype.kind not in "iu":
            raise InputError("the cells of a tiling are lists of whole numbers, all of one length")
        self.cells = self.cells.astype(np.int64, copy=False)

    @classmethod
    def from_arrays(cls, names: Sequence[str], piece: Array, start: Array, cells: Array) -> Tiling:
        """Wrap the arrays described above, without copying them."""
        tiling = cls.__new__(cls)
        tiling.names, tiling.piece, tiling.start, tiling.cells = tuple(names), piece, start, cells
        return tiling

    @classmethod
    def join(cls, parts: Iterable[Tiling]) -> Tiling:
        """Return the tiles of all parts together."""
        filled = [part for part in parts if len(part)]
        if len(filled) <= 1:
            return filled[0] if filled else cls()
        names = list(dict.fromkeys(name for part in filled for name in part.names))
        return cls.from_arrays(
            names,
            np.concatenate([np.array([*map(names.index, p.names)])[p.piece] for p in filled]),
            starts_of(np.concatenate([np.diff(part.start) for part in filled])),
            np.concatenate([part.cells for part in filled]),
        )

    def shifted(self, offset: Sequence[int]) -> Tiling:
        """Return the tiling moved by ``offset``."""
        if not len(self):
            return self
        return Tiling.from_arrays(self.names, self.piece, self.start, self.cells + offset)

    @property
    def area(self) -> int:
        """The number of cells covered."""
        return len(self.cells)

    def uses(self) -> Counter[str]:
        """Return how often each piece is used."""
        times = np.bincount(self.piece, minlength=len(self.names)).tolist()
        return +Counter(dict(zip(self.names, times, strict=True)))

    def to_json(self) -> list[dict[str, Any]]:
        """Return ``[{"piece": name, "cells": [[row, col], ...]}, ...]``."""
        tiles = zip(self.piece.tolist(), as_lists(self.start, self.cells), strict=True)
        return [{"piece": self.names[piece], "cells": cells} for piece, cells in tiles]

    def __iter__(self) -> Iterator[Tile]:
        for tile in self.to_json():
            yield Tile._make((tile["piece"], tuple(sorted(map(tuple, tile["cells"])))))

    def __len__(self) -> int:
        return len(self.piece)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tiling) and sorted(self) == sorted(other)

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __repr__(self) -> str:
        if len(self) > 12:
            return f"<Tiling of {self.area} cells by {len(self)} pieces>"
        return f"Tiling({[tuple(tile) for tile in self]})"


def _pair(tile: object) -> tuple[str, list[Any]]:
    pair = listed(tile, "a tile, which is a piece's name and its cells,")
    if len(pair) != 2:
        raise InputError(f"a tile is a piece's name and its cells, not {tile!r:.60}")
    return text(pair[0], "the name in a tile"), listed(pair[1], f"the cells of a tile {pair[0]}")
