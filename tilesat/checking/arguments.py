"""The counting arguments behind most refutations: areas, parity and cell weights."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from tilesat.cover.placements import Placements
from tilesat.model import Array, Piece, Untileable

Kind = Literal["area", "weights", "hall", "word", "conjugacy", "parity"]

#: Fractional weights are first multiplied by these, and rounded to numbers that people can read.
_SMALL_SCALES = (*range(1, 13), 24, 60, 360, 2520)
#: Then they are multiplied by these and rounded up, so that no placement gets any lighter.
_SAFE_SCALES = tuple(10**power for power in range(2, 11))
#: What is added before rounding up, to outweigh the floating-point errors of an LP solver.
_TOLERANCE = 1e-7


class _Supply(NamedTuple):
    """From ``least`` to ``most`` copies of a piece. A ``most`` of ``None`` is no limit.

    ``parity`` is 1 if each copy covers an odd number of the marked cells, and otherwise 0.
    """

    area: int
    least: int
    most: int | None
    parity: int


def argument(kind: Kind, reason: str, cells: Array, weights: Array | int = 1) -> Untileable:
    """Return a refutation whose obstruction is the whole argument, and so its certificate.

    The *obstruction* maps each of the ``cells`` to its weight, and leaves out those of weight 0.
    """
    values = np.broadcast_to(weights, len(cells))
    shown = values != 0
    shown_cells = map(tuple, cells[shown].tolist())
    obstruction = dict(zip(shown_cells, values[shown].tolist(), strict=True))
    return Untileable(reason, {"kind": kind}, obstruction)


def areas(pieces: Iterable[Piece], limit: int) -> int:
    """Return the areas up to ``limit`` that the pieces can make, as the set bits of a number.

    >>> from tilesat.model.catalogue import named
    >>> f"{areas(named('I3'), 7):08b}"
    '01001001'
    """
    supplies = tuple(_Supply(piece.area, piece.least, piece.most, 0) for piece in pieces)
    return _areas_by_parity(supplies, limit)[0]


@lru_cache(maxsize=1024)
def _areas_by_parity(supplies: tuple[_Supply, ...], limit: int) -> tuple[int, int]:
    """Return the areas that can be made with an even total parity, and with an odd one.

    This is the subset-sum DP on bit sets: bit ``a`` of each number says that area ``a`` can be
    made, so adding copies of a piece is a shift.
    """
    forced_area = sum(supply.area * supply.least for supply in supplies)
    if forced_area > limit:
        return 0, 0
    forced_parity = sum(supply.parity * supply.least for supply in supplies) % 2
    even, odd = (0, 1 << forced_area) if forced_parity else (1 << forced_area, 0)
    within_limit = (1 << (limit + 1)) - 1
    for area, least, most, parity in supplies:
        spare = limit // area
        if most is not None:
            spare = min(spare, most - least)
        for copies in _bundles(spare):
            from_even = (even << (area * copies)) & within_limit
            from_odd = (odd << (area * copies)) & within_limit
            if (copies * parity) % 2 == 0:
                even |= from_even
                odd |= from_odd
            else:
                even |= from_odd
                odd |= from_even
    return even, odd


def _bundles(total: int) -> Iterator[int]:
    """Yield 1, 2, 4, ... and then what is left of ``total``.

    Each number from 0 to ``total`` is the sum of some of these bundles. So to take or leave each
    bundle tries every number of copies, in logarithmically many steps.

    >>> list(_bundles(10))
    [1, 2, 4, 3]
    """
    size = 1
    while total > 0:
        yield min(size, total)
        total -= size
        size *= 2


def parity_clashes(cover: Placements, marked: Array) -> bool:
    """Say whether the parity of the number of marked cells rules every tiling out.

    The argument applies only if every cell is required, and each piece covers an odd number of
    marked cells in all of its placements or in none. It succeeds if no choice of pieces has both
    the board's area and the parity of the board's marked cells.
    """
    if cover.n_options == 0 or not cover.required.all():
        return False
    is_odd = _option_sums(cover, marked.astype(int)) % 2 == 1
    supplies = []
    for kind, piece in enumerate(cover.pieces):
        odd_placements = is_odd[cover.kind == kind]
        if odd_placements.any() and not odd_placements.all():
            return False
        supplies.append(_Supply(piece.area, piece.least, piece.most, int(odd_placements.any())))
    board_parity = int(marked.sum()) % 2
    possible_areas = _areas_by_parity(tuple(supplies), cover.n_items)[board_parity]
    return (possible_areas >> cover.n_items) & 1 == 0


def _option_sums(cover: Placements, values: Array) -> Array:
    """Return for each placement the sum of the values of its cells."""
    if cover.n_options == 0:
        return values[:0]
    sums: Array = np.add.reduceat(values[cover.items], cover.start[:-1])
    return sums


def weight_bounds(cover: Placements, weights: Array) -> tuple[float, int]:
    """Return the least that the pieces of a tiling weigh, and the most that its cells do.

    A tiling's pieces weigh just what the cells under them do, so if the first number exceeds the
    second there is no tiling. ``weights`` are whole numbers, one for each cell.
    """
    # At their heaviest, the covered cells include just the optional cells of positive weight.
    cells = int(np.where(cover.required, weights, np.maximum(weights, 0)).sum())
    placement_weights = _option_sums(cover, weights)
    pieces = 0
    for kind, piece in enumerate(cover.pieces):
        of_piece = placement_weights[cover.kind == kind]
        lightest = int(of_piece.min()) if len(of_piece) else 0
        # The total is least with few copies of a piece, or with many if its weight can be negative.
        copies = piece.least if lightest >= 0 else piece.most
        if copies is None:
            return -math.inf, cells
        pieces += copies * lightest
    return pieces, cells


def by_rounding(cover: Placements, hint: Array) -> Untileable | None:
    """Return an argument by whole-number weights, if rounding a multiple of a hint gives one.

    The hint has a weight from -1 to 1 for each cell.
    """
    for weights in _roundings(hint):
        pieces, cells = weight_bounds(cover, weights)
        if pieces > cells:
            reason = (
                f"Cell weights from {weights.min()} to {weights.max()} rule it out: the pieces of "
                f"a tiling would weigh at least {pieces}, but the cells at most {cells}."
            )
            return argument("weights", reason, cover.cells, weights)
    return None


def _roundings(weights: Array) -> Iterator[Array]:
    """Yield rounded multiples of the weights, at the small scales and then at the safe scales."""
    if len(weights) == 0:
        return
    for scale in _SMALL_SCALES:
        yield np.rint(weights * scale).astype(np.int64)
    for scale in _SAFE_SCALES:
        yield np.ceil((weights + _TOLERANCE) * scale).astype(np.int64)
