"""Presolve: lay the forced tiles, cut the rest into parts, and refute what is plainly impossible.

The tilings of the instance are exactly the forced tiles with one tiling of each part. For partial
packings, pass a board whose cells are all optional: then nothing is forced, and only the cut
remains.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from tilesat.checking.arguments import areas, argument
from tilesat.checking.words import has_one_open_word
from tilesat.cover.exact_cover import Placements
from tilesat.cover.placing import placements
from tilesat.model import OPTIONAL, REQUIRED, Board, Instance, Piece, Tiling, Untileable, two_bars
from tilesat.model.arrays import Array, transpose
from tilesat.presolve.colouring import by_colouring
from tilesat.presolve.components import component_labels
from tilesat.presolve.forced import forced_options

#: Any solver refutes a smaller part in less time than a walk round it takes.
_WORDS_FROM = 100


@dataclass(frozen=True)
class Part:
    """An instance of its own, cropped to its box, whose corner lies at ``offset``."""

    instance: Instance
    offset: tuple[int, ...]


@dataclass(frozen=True)
class Split:
    """The ``forced`` tiles, and then either a ``refutation`` or the ``parts``, smallest first."""

    forced: Tiling
    parts: tuple[Part, ...] = ()
    refutation: Untileable | None = None

    @classmethod
    def whole(cls, instance: Instance) -> Split:
        """Return the instance as it is."""
        return cls(Tiling(), (Part(instance, (0,) * instance.board.ndim),))


def split(instance: Instance) -> Split:
    """Presolve an instance that has no tiles placed beforehand."""
    cover, forced = placements(instance), Tiling()
    # The simplest argument comes first, and needs no graph.
    whole = np.zeros(cover.n_items, np.int64)
    if refutation := _by_misfit(cover) or _by_area(cover, whole):
        return Split(forced, refutation=refutation)
    if options := forced_options(cover):
        forced = cover.tiling(options, in_order=True)
        instance = instance.after(forced)
        cover = placements(instance)
    labels = component_labels(cover)
    regions = component_labels(cover, multiplicities=False) if cover.multiplicities else labels
    if refutation := (
        _by_misfit(cover)
        or _by_area(cover, regions)
        or (_by_area(cover, labels) if cover.multiplicities else None)
        or by_colouring(cover, labels)
    ):
        return Split(forced, refutation=refutation)
    parts = tuple(_parts(instance.board, cover, labels))
    if refutation := _by_word(instance, parts):
        return Split(forced, refutation=refutation)
    return Split(forced, parts)


def _by_word(instance: Instance, parts: tuple[Part, ...]) -> Untileable | None:
    bars = two_bars(instance)
    for part in parts:
        board = part.instance.board
        if bars and board.area >= _WORDS_FROM and has_one_open_word(board.grid, bars):
            cells = np.argwhere(board.grid) + part.offset
            reason = (
                f"Walk round the boundary of the region with cell {cells[0].tolist()}, writing a "
                f"for a step along a row and b for one along a column. By a^{bars.across} = "
                f"b^{bars.down} = 1 the word of every curve but one cancels, and a tiling would "
                "make that one cancel too."
            )
            return argument("word", reason, cells)
    return None


def _by_misfit(cover: Placements) -> Untileable | None:
    """Look for a piece that fits nowhere, or a cell that nothing covers."""
    for kind, piece in enumerate(cover.pieces):
        if piece.least and kind not in cover.kind:
            reason = f"Piece {piece.name} must be used, but fits nowhere."
            return argument("area", reason, cover.cells[:0])
    bare = cover.required & (np.bincount(cover.items, minlength=cover.n_items) == 0)
    if bare.any():
        cell = cover.cells[bare][:1]
        return argument("area", f"No piece can cover cell {cell[0].tolist()}.", cell)
    return None


def _kinds(cover: Placements, labels: Array) -> Array:
    """Return a boolean array that says which piece (column) fits in which component (row)."""
    fits = np.zeros((labels.max(initial=-1) + 1, len(cover.pieces)), bool)
    fits[labels[cover.items[cover.start[:-1]]], cover.kind] = True
    return fits


def _by_area(cover: Placements, labels: Array) -> Untileable | None:
    fits, sizes = _kinds(cover, labels), np.bincount(labels)
    needs = np.bincount(labels[cover.required], minlength=len(sizes))
    supplies = [
        piece if places == 1 else piece.at_most()
        for piece, places in zip(cover.pieces, fits.sum(axis=0), strict=True)
    ]
    for label, (row, size, need) in enumerate(
        zip(fits, sizes.tolist(), needs.tolist(), strict=True)
    ):
        pieces = [piece for piece, there in zip(supplies, row, strict=True) if there]
        if not areas(pieces, size) >> need:
            cells = cover.cells[labels == label]
            where = "The board"
            if len(sizes) > 1:
                where = f"The part with cell {cells[0].tolist()}, which no piece can cross out of,"
            span = f"{size}" if need == size else f"{need} to {size}"
            reason = f"{where} has {span} cells to cover, {_why_not(pieces, need, size)}."
            return argument("area", reason, cells)
    return None


def _why_not(pieces: list[Piece], need: int, size: int) -> str:
    least = sum(piece.area * piece.least for piece in pieces)
    most = sum(piece.area * (size if piece.most is None else piece.most) for piece in pieces)
    if least > size:
        return f"but the pieces that must be used have {least}"
    if most < need:
        return f"but all the pieces that fit have only {most}"
    distinct = sorted({piece.area for piece in pieces})
    if len(distinct) == 1:
        return f"which is not a multiple of {distinct[0]}"
    return f"which the available pieces, of areas {', '.join(map(str, distinct))}, cannot make"


def _parts(board: Board, cover: Placements, labels: Array) -> list[Part]:
    fits, limited = (
        _kinds(cover, labels),
        {multiplicity.kind for multiplicity in cover.multiplicities},
    )
    # A count that cannot bind is dropped, so that the piece does not tie parts together.
    supplies = [
        piece if kind in limited or piece.unlimited else replace(piece, least=0, most=None)
        for kind, piece in enumerate(cover.pieces)
    ]
    if fits.all() and len(fits) == 1 and cover.n_items == board.grid.size:  # Nothing to crop.
        return list(Split.whole(Instance(board, supplies)).parts)
    start, members = transpose(np.arange(cover.n_items + 1), labels, len(fits))
    wrapped = np.isin(np.arange(board.ndim), board.wrap)
    parts = []
    for label in np.flatnonzero(fits.any(axis=1)).tolist():
        items = members[start[label] : start[label + 1]]
        cells = cover.cells[items]
        corner = np.where(wrapped, 0, cells.min(axis=0))
        grid = np.zeros(np.where(wrapped, board.size, cells.max(axis=0) - corner + 1), np.uint8)
        grid[tuple((cells - corner).T)] = np.where(cover.required[items], REQUIRED, OPTIONAL)
        pieces = [p for p, there in zip(supplies, fits[label], strict=True) if there or p.unlimited]
        parts.append(
            Part(Instance(Board.from_grid(grid, board.wrap), pieces), tuple(corner.tolist()))
        )
    return sorted(parts, key=lambda part: part.instance.board.area)
