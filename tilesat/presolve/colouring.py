"""Colouring arguments: stripe the board along diagonals, and compare two of the colours.

A bar of length n covers each colour of an n-colouring once. If no piece covers more of colour A
than of colour B, but the board has more of A, there is no tiling. With pieces of
even area, the parity of one colour can settle it too, which no weights can see.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from tilesat.checking.arguments import argument, parity_clashes, weight_bounds
from tilesat.cover.placements import Placements
from tilesat.model import Array, Untileable
from tilesat.model.bars import Bars

#: Colourings with up to so many colours are tried.
_MOST_COLOURS = 16


def by_colouring(cover: Placements, labels: Array | None = None) -> Untileable | None:
    """Return a colouring argument against the board or one of its parts, if one works.

    ``labels`` has the number of each cell's part, as `component_labels` gives it.
    """
    if not cover.n_items:
        return None
    if labels is None:
        labels = np.zeros(cover.n_items, np.int64)
    for signs, n_colours in _stripes(cover):
        if refutation := _by_stripes(cover, labels, signs, n_colours):
            return refutation
    return _by_parity(cover)


def by_period(cover: Placements, bars: Bars) -> Untileable | None:
    """Return weights by which both bars weigh 0 and the board does not, if there are any.

    There are none exactly if the cover equations have a solution in whole numbers of either sign.
    """
    rows = cover.cells[:, 0] % bars.down
    columns = cover.cells[:, 1] % bars.across
    for row, column in itertools.product(range(1, bars.down), range(1, bars.across)):
        by_row = (rows == row).astype(int) - (rows == 0)
        by_column = (columns == column).astype(int) - (columns == 0)
        weights = by_row * by_column
        total = int(weights.sum())
        if total != 0:
            reason = (
                f"By cell weights that repeat every {bars.down} rows and {bars.across} columns, "
                f"each bar weighs 0, but the board {-abs(total)}."
            )
            return argument("weights", reason, cover.cells, -np.sign(total) * weights)
    return None


def _stripes(cover: Placements) -> Iterator[tuple[tuple[int, ...], int]]:
    """Yield the colourings to try: a sign for each coordinate, and the number of colours."""
    ndim = cover.cells.shape[1]
    for n_colours in range(2, _MOST_COLOURS + 1):
        # A piece can cover all colours equally only if their number divides its area.
        if any(piece.area % n_colours == 0 for piece in cover.pieces):
            # Modulo 2 a sign makes no difference. The first sign is always 1, since negating
            # them all only renames the colours.
            choices = (1, -1) if n_colours > 2 else (1,)
            for signs in itertools.product(choices, repeat=ndim - 1):
                yield (1, *signs), n_colours


def _by_stripes(
    cover: Placements, labels: Array, signs: tuple[int, ...], n_colours: int
) -> Untileable | None:
    """Compare the commonest colour with the rarest, in the part where they differ most."""
    n_parts = int(labels.max()) + 1
    colour = (cover.cells @ signs) % n_colours
    # The number of cells by part (row) and colour (column).
    census = np.bincount(labels * n_colours + colour, minlength=n_parts * n_colours)
    census = census.reshape(n_parts, n_colours)
    part = int(np.ptp(census, axis=1).argmax())
    commonest = int(census[part].argmax())
    rarest = int(census[part].argmin())
    if commonest == rarest:
        return None
    in_part = labels == part
    weights = np.zeros(cover.n_items, np.int64)
    weights[in_part & (colour == rarest)] = 1
    weights[in_part & (colour == commonest)] = -1
    # The pieces of a tiling weigh what the cells under them do, so these bounds must overlap.
    least_of_pieces, most_of_cells = weight_bounds(cover, weights)
    if least_of_pieces <= most_of_cells:
        return None
    where = "the board"
    if n_parts > 1:
        where = f"the part with cell {cover.cells[in_part][0].tolist()}"
    excess = "no more" if least_of_pieces == 0 else f"at most {-least_of_pieces} more"
    reason = (
        f"Colour each cell by ({_formula(signs)}) mod {n_colours}: {where} has "
        f"{census[part, commonest]} cells of colour {commonest} and {census[part, rarest]} of "
        f"colour {rarest}, but the pieces cover {excess} of the first than the second."
    )
    return argument("weights", reason, cover.cells, weights)


def _by_parity(cover: Placements) -> Untileable | None:
    """Mark the cells where a sum of coordinates is odd, and compare their number's parity."""
    if any(piece.area % 2 for piece in cover.pieces):
        return None  # Moved by one cell, such a piece covers the other parity.
    for factors in itertools.product((0, 1), repeat=cover.cells.shape[1]):
        if not any(factors):
            continue
        marked = (cover.cells @ factors) % 2 == 1
        if parity_clashes(cover, marked):
            other_parity = "even" if marked.sum() % 2 else "odd"
            reason = (
                f"Mark the {marked.sum()} cells where {_formula(factors)} is odd. Each kind of "
                "piece covers always an odd or always an even number of them, and every choice of "
                f"pieces with the board's area covers an {other_parity} number."
            )
            return argument("parity", reason, cover.cells[marked])
    return None


def _formula(factors: tuple[int, ...]) -> str:
    """Return a sum of coordinates in words, for a factor of 1, 0 or -1 on each.

    >>> _formula((1, -1)), _formula((1, 0, 1))
    ('row - col', 'layer + col')
    """
    ndim = len(factors)
    higher_axes = [f"x{axis}" for axis in range(ndim - 3)]
    axes = [*higher_axes, "layer", "row", "col"][-ndim:]
    terms = []
    for factor, axis in zip(factors, axes, strict=True):
        if factor:
            terms.append(f"+ {axis}" if factor > 0 else f"- {axis}")
    return " ".join(terms).removeprefix("+ ")
