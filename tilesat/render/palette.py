"""The colours, and how tiles get them. A *paint* is an index into `COLOURS`."""

import numpy as np

from tilesat.model.arrays import Array, as_lists, starts_of

_BASE = ("#ffffff", "#2b303b", "#c9c5ba", "#eeebe3", "#d7e9ec", "#1f6fb2", "#e0662b")
PAPER, INK, RULE, FLOOR, SPARE, ROUTE, ACCENT = range(len(_BASE))

_WARM = ("#fde0d2", "#fac6b0", "#f6aa90", "#f08b70")
_COOL = ("#d6e4fa", "#bcd4f2", "#9fc2e9", "#80afdf")
_TILES = (
    *("#f2766b", "#5aa9e6", "#f9c74f", "#62c296", "#a98bdc", "#f8a055"),
    *("#8fdbe0", "#f4a6c6", "#b9d96b", "#d066a0", "#d2a679", "#37a8a8"),
)
COLOURS = (*_BASE, *_WARM, *_COOL, *_TILES)
POSITIVE = len(_BASE)
NEGATIVE = POSITIVE + len(_WARM)
FIRST_TILE = NEGATIVE + len(_COOL)


def weight_paints(weights: list[int]) -> Array:
    """Return warm paints for weights from zero up and cool ones below, deeper for greater size."""
    greatest = max(map(abs, weights), default=0) or 1
    depth = np.array([max(0, len(_WARM) * abs(w) - 1) // greatest for w in weights], int)
    paints: Array = np.where([w < 0 for w in weights], NEGATIVE, POSITIVE) + depth
    return paints


def tile_paints(owner: Array, wrap: tuple[int, ...], wishes: Array) -> Array:
    """Return a paint for each tile that differs from those of the tiles beside it.

    ``owner`` has the tile at each place, or -1. Each tile takes the first free colour from the one
    it wishes for. Large tiles choose first, so the small, which have few neighbours, find one left.
    """
    tiles, colours = len(wishes), len(_TILES)
    order = np.argsort(-np.bincount(owner[owner >= 0], minlength=tiles), kind="stable")
    turn = np.argsort(order)
    pairs = turn[_neighbours(owner, wrap)]
    later, earlier = pairs.max(axis=0), pairs.min(axis=0)
    rivals = as_lists(starts_of(np.bincount(later, minlength=tiles)), earlier[np.argsort(later)])
    chosen = (wishes[order] % colours).tolist()
    for tile, others in enumerate(rivals):
        taken, wish = {chosen[other] for other in others}, chosen[tile]
        if wish in taken:
            choices = ((wish + 5 * step) % colours for step in range(colours))
            chosen[tile] = next((colour for colour in choices if colour not in taken), wish)
    paints: Array = FIRST_TILE + np.array(chosen, np.uint8)[turn]
    return paints


def _neighbours(owner: Array, wrap: tuple[int, ...]) -> Array:
    """Return two rows of tiles, such that the two in each column share an edge."""
    pairs = []
    for axis in range(owner.ndim):
        following = shifted(owner, axis, axis in wrap)
        meet = (owner != following) & (owner >= 0) & (following >= 0)
        pairs.append([owner[meet], following[meet]])
    return np.concatenate(pairs, axis=1)


def shifted(owner: Array, axis: int, wraps: bool) -> Array:
    """Return the owner of the next place along an axis, which past an open end is -1."""
    following = np.roll(owner, -1, axis)
    if not wraps:
        np.moveaxis(following, axis, 0)[-1:] = -1
    return following
