"""The counting arguments behind most refutations: areas, parity and cell weights."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal

import numpy as np

from tilesat.cover.exact_cover import Placements
from tilesat.model import Array, Piece, Untileable

Kind = Literal["area", "weights", "hall", "word", "parity"]


def argument(kind: Kind, reason: str, cells: Array, weights: Array | int = 1) -> Untileable:
    """Return a refutation whose obstruction is the whole argument, and so its certificate."""
    values = np.broadcast_to(weights, len(cells))
    shown = values != 0
    obstruction = dict(zip(map(tuple, cells[shown].tolist()), values[shown].tolist(), strict=True))
    return Untileable(reason, {"kind": kind}, obstruction)


def areas(pieces: Iterable[Piece], limit: int) -> int:
    """Return the areas up to ``limit`` that the pieces can make, as the set bits of a number.

    >>> from tilesat.model.catalogue import named
    >>> f"{areas(named('I3'), 7):08b}"
    '01001001'
    """
    return _areas(tuple((p.area, p.least, p.most, 0) for p in pieces), limit)[0]


@lru_cache(maxsize=1024)
def _areas(supplies: tuple[tuple[int, int, int | None, int], ...], limit: int) -> list[int]:
    """Take (area, least, most, parity) of each piece. Return the areas by their total parity."""
    forced = sum(area * least for area, least, _, _ in supplies)
    reachable, window = [0, 0], (2 << limit) - 1
    if forced <= limit:
        reachable[sum(least * parity for _, least, _, parity in supplies) % 2] = 1 << forced
    for area, least, most, parity in supplies:
        spare, bundle = limit // area if most is None else min(most - least, limit // area), 1
        while spare:  # Bundles of 1, 2, 4, ... copies make every number up to spare.
            bundle = min(bundle, spare)
            sources = reachable[::-1] if bundle * parity % 2 else reachable
            reachable = [
                own | source << area * bundle & window
                for own, source in zip(reachable, sources, strict=True)
            ]
            spare, bundle = spare - bundle, 2 * bundle
    return reachable


def parity_clashes(cover: Placements, marked: Array) -> bool:
    """Say whether the marked cells are odd in number and every tiling covers an even number of
    them, or the reverse. Each piece must cover the same parity of them wherever it lies."""
    if not (cover.required.all() and cover.n_options):
        return False
    odd, supplies = np.add.reduceat(marked[cover.items].astype(int), cover.start[:-1]) % 2, []
    for kind, piece in enumerate(cover.pieces):
        own = odd[cover.kind == kind]
        if own.any() and not own.all():
            return False
        supplies.append((piece.area, piece.least, piece.most, int(own.any())))
    return not _areas(tuple(supplies), cover.n_items)[int(marked.sum()) % 2] >> cover.n_items


def weight_bounds(cover: Placements, weights: Array) -> tuple[float, int]:
    """Return the least that the pieces of a tiling weigh, and the most that its cells do.

    A tiling's pieces weigh just what the cells under them do, so if the first number exceeds the
    second there is none. ``weights`` are whole numbers, one for each cell.
    """
    cells = int(np.where(cover.required, weights, np.maximum(weights, 0)).sum())
    each = (
        np.add.reduceat(weights[cover.items], cover.start[:-1]) if cover.n_options else weights[:0]
    )
    pieces = 0
    for kind, piece in enumerate(cover.pieces):
        own = each[cover.kind == kind]
        lightest = int(own.min()) if len(own) else 0
        copies = piece.least if lightest >= 0 else piece.most
        if copies is None:
            return -math.inf, cells
        pieces += copies * lightest
    return pieces, cells


def by_rounding(cover: Placements, hint: Array) -> Untileable | None:
    """Return an argument by whole-number weights, near to a multiple of some from -1 to 1."""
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
    """Yield whole-number multiples: small ones, which people can read, and then safe ones."""
    if len(weights):
        for scale in (*range(1, 13), 24, 60, 360, 2520):
            yield np.rint(weights * scale).astype(np.int64)
        for scale in (10**power for power in range(2, 11)):
            yield np.ceil((weights + 1e-7) * scale).astype(np.int64)
