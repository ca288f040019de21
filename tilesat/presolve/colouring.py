"""Colouring arguments: stripe the board along diagonals, and compare two of the colours.

A bar of length n covers each colour of an n-colouring once. If no piece covers more of colour A
than of colour B, but the board has more of A, there is no tiling. With pieces of
even area, the parity of one colour can settle it too, which no weights can see.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from tilesat.checking.arguments import argument, parity_clashes, weight_bounds
from tilesat.cover.exact_cover import Placements
from tilesat.model import Array, Untileable

_MOST_COLOURS = 16


def by_colouring(cover: Placements, labels: Array | None = None) -> Untileable | None:
    """Return a colouring argument against the board or one of its labelled parts, if one works."""
    if not cover.n_items:
        return None
    labels = np.zeros(cover.n_items, np.int64) if labels is None else labels
    parts = int(labels.max()) + 1
    for signs, n in _stripes(cover):
        colour = (cover.cells @ signs) % n
        census = np.bincount(labels * n + colour, minlength=parts * n).reshape(parts, n)
        part = int(np.ptp(census, axis=1).argmax())
        many, few = int(census[part].argmax()), int(census[part].argmin())
        if many == few:
            continue
        weights = ((colour == few).astype(np.int64) - (colour == many)) * (labels == part)
        pieces, cells = weight_bounds(cover, weights)
        if pieces > cells:
            where = "the board"
            if parts > 1:
                where = f"the part with cell {cover.cells[labels == part][0].tolist()}"
            reason = (
                f"Colour each cell by ({_formula(signs)}) mod {n}: {where} has "
                f"{census[part, many]} cells of colour {many} and {census[part, few]} of colour "
                f"{few}, but the pieces cover at most {-pieces} more of the first than the second."
            )
            if pieces == 0:
                reason = reason.replace("at most 0 more", "no more")
            return argument("weights", reason, cover.cells, weights)
    return _by_parity(cover)


def _by_parity(cover: Placements) -> Untileable | None:
    if any(piece.area % 2 for piece in cover.pieces):
        return None  # Moved by one cell, such a piece covers the other parity.
    for axes in list(itertools.product((0, 1), repeat=cover.cells.shape[1]))[1:]:
        marked = cover.cells @ axes % 2 == 1
        if parity_clashes(cover, marked):
            reason = (
                f"Mark the {marked.sum()} cells where {_formula(axes)} is odd. Each kind of piece "
                "covers always an odd or always an even number of them, and every choice of pieces "
                f"with the board's area covers an {'even' if marked.sum() % 2 else 'odd'} number."
            )
            return argument("parity", reason, cover.cells[marked])
    return None


def _stripes(cover: Placements) -> Iterator[tuple[tuple[int, ...], int]]:
    for n in range(2, _MOST_COLOURS + 1):
        if any(piece.area % n == 0 for piece in cover.pieces):
            for signs in itertools.product(
                (1, -1) if n > 2 else (1,), repeat=cover.cells.shape[1] - 1
            ):
                yield (1, *signs), n


def _formula(signs: tuple[int, ...]) -> str:
    axes = [*(f"x{axis}" for axis in range(len(signs) - 3)), "layer", "row", "col"][-len(signs) :]
    terms = (
        f"{'+' if sign > 0 else '-'} {axis}" for sign, axis in zip(signs, axes, strict=True) if sign
    )
    return " ".join(terms).removeprefix("+ ")
