"""Presolve: lay the forced tiles, cut the rest into parts, and refute what is plainly impossible.

The tilings of the instance are exactly the forced tiles with one tiling of each part. For partial
packings, pass a board whose cells are all optional: then nothing is forced, and only the cut
remains.

``labels`` is always an array with the number of each cell's component.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace

import numpy as np

from tilesat.checking.arguments import areas, argument
from tilesat.checking.words import clash_of_words
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.model import OPTIONAL, REQUIRED, Board, Instance, Piece, Tiling, Untileable, two_bars
from tilesat.model.arrays import Array, transpose
from tilesat.presolve.colouring import by_colouring
from tilesat.presolve.components import component_labels
from tilesat.presolve.forced import forced_options

#: The boundary word is tried from this area on. Any solver refutes a smaller part in less time.
_LEAST_AREA_FOR_WORDS = 100
#: How the reason ends, for each kind of argument by boundary words.
_CLASHES = {
    "word": "but one cancels, and a tiling would make that one cancel too",
    "conjugacy": "but two cancels. A tiling would make those two conjugate, and they are not",
}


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
    cover = placements(instance)
    # The simplest arguments come first, and need no graph.
    one_part = np.zeros(cover.n_items, np.int64)
    refutation = _by_misfit(cover) or _by_area(cover, one_part)
    forced = Tiling()
    if refutation:
        return Split(forced, refutation=refutation)
    if options := forced_options(cover):
        forced = cover.tiles_in_order(np.array(options))
        instance = instance.after(forced)
        cover = placements(instance)
    labels = component_labels(cover)
    if refutation := _refute_a_component(cover, labels):
        return Split(forced, refutation=refutation)
    parts = tuple(_parts(instance.board, cover, labels))
    if refutation := _by_word(instance, parts):
        return Split(forced, refutation=refutation)
    return Split(forced, parts)


def _refute_a_component(cover: Placements, labels: Array) -> Untileable | None:
    """Try the arguments that need only the cells of each component, the simplest first."""
    if refutation := _by_misfit(cover):
        return refutation
    if cover.multiplicities:
        # Regions that only a piece count ties together must each have a suitable area too.
        regions = component_labels(cover, multiplicities=False)
        if refutation := _by_area(cover, regions):
            return refutation
    return _by_area(cover, labels) or by_colouring(cover, labels)


def _by_word(instance: Instance, parts: tuple[Part, ...]) -> Untileable | None:
    """Look for a part whose boundary words show that two bars cannot tile it."""
    bars = two_bars(instance)
    if bars is None:
        return None
    for part in parts:
        board = part.instance.board
        if board.area < _LEAST_AREA_FOR_WORDS:
            continue
        if kind := clash_of_words(board.grid, bars):
            cells = np.argwhere(board.grid) + part.offset
            reason = (
                f"Walk round the boundary of the region with cell {cells[0].tolist()}, writing a "
                f"for a step along a row and b for one along a column. By a^{bars.across} = "
                f"b^{bars.down} = 1 the word of every curve {_CLASHES[kind]}."
            )
            return argument(kind, reason, cells)
    return None


def _by_misfit(cover: Placements) -> Untileable | None:
    """Look for a piece that fits nowhere, or a cell that nothing covers."""
    for kind, piece in enumerate(cover.pieces):
        if piece.least and kind not in cover.kind:
            reason = f"Piece {piece.name} must be used, but fits nowhere."
            return argument("area", reason, cover.cells[:0])
    uncoverable = cover.required & (np.bincount(cover.items, minlength=cover.n_items) == 0)
    if uncoverable.any():
        cell = cover.cells[uncoverable][:1]
        return argument("area", f"No piece can cover cell {cell[0].tolist()}.", cell)
    return None


def _where_pieces_fit(cover: Placements, labels: Array) -> Array:
    """Return a boolean array that says which piece (column) fits in which component (row)."""
    fits = np.zeros((labels.max(initial=-1) + 1, len(cover.pieces)), bool)
    first_cell = cover.items[cover.start[:-1]]
    fits[labels[first_cell], cover.kind] = True
    return fits


def _by_area(cover: Placements, labels: Array) -> Untileable | None:
    """Look for a component whose area the pieces that fit there cannot add up to."""
    fits = _where_pieces_fit(cover, labels)
    # For each component, the number of its cells, and the number of those that are required.
    sizes = np.bincount(labels).tolist()
    needs = np.bincount(labels[cover.required], minlength=len(sizes)).tolist()
    # A piece that fits in several components need not be used in any one of them.
    supplies = [
        piece if n_components == 1 else piece.at_most()
        for piece, n_components in zip(cover.pieces, fits.sum(axis=0), strict=True)
    ]
    for label, (size, need) in enumerate(zip(sizes, needs, strict=True)):
        pieces = list(itertools.compress(supplies, fits[label]))
        # `areas` has bit n set if the pieces can make area n, for n up to `size`.
        areas_from_need_to_size = areas(pieces, size) >> need
        if areas_from_need_to_size:
            continue
        cells = cover.cells[labels == label]
        where = "The board"
        if len(sizes) > 1:
            where = f"The part with cell {cells[0].tolist()}, which no piece can cross out of,"
        span = f"{size}" if need == size else f"{need} to {size}"
        reason = f"{where} has {span} cells to cover, {_why_not(pieces, need, size)}."
        return argument("area", reason, cells)
    return None


def _why_not(pieces: list[Piece], need: int, size: int) -> str:
    """Return the end of a sentence on why pieces make no area from ``need`` to ``size``."""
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
    """Return each component in which some piece fits, the smallest first."""
    fits = _where_pieces_fit(cover, labels)
    limited = {multiplicity.kind for multiplicity in cover.multiplicities}
    # A count that cannot bind is dropped, so that the piece does not tie parts together.
    supplies = [
        piece if kind in limited or piece.unlimited else replace(piece, least=0, most=None)
        for kind, piece in enumerate(cover.pieces)
    ]
    n_components = len(fits)
    nothing_to_crop = n_components == 1 and fits.all() and cover.n_items == board.grid.size
    if nothing_to_crop:
        return list(Split.whole(Instance(board, supplies)).parts)
    # Group the cells by component: each cell is a row whose one entry is its label.
    start, members = transpose(np.arange(cover.n_items + 1), labels, n_components)
    wrapped = np.isin(np.arange(board.ndim), board.wrap)
    parts = []
    for label in np.flatnonzero(fits.any(axis=1)).tolist():
        items = members[start[label] : start[label + 1]]
        cropped, offset = _cropped(board, wrapped, cover.cells[items], cover.required[items])
        pieces = [
            piece
            for piece, fits_here in zip(supplies, fits[label], strict=True)
            if fits_here or piece.unlimited
        ]
        parts.append(Part(Instance(cropped, pieces), offset))
    return sorted(parts, key=lambda part: part.instance.board.area)


def _cropped(
    board: Board, wrapped: Array, cells: Array, required: Array
) -> tuple[Board, tuple[int, ...]]:
    """Return the board of just some cells, and its offset. A ``wrapped`` axis stays whole."""
    corner = np.where(wrapped, 0, cells.min(axis=0))
    size = np.where(wrapped, board.size, cells.max(axis=0) - corner + 1)
    grid = np.zeros(size, np.uint8)
    grid[tuple((cells - corner).T)] = np.where(required, REQUIRED, OPTIONAL)
    return Board.from_grid(grid, board.wrap), tuple(corner.tolist())
