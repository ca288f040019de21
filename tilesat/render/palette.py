"""The colours, and how tiles get them. A *paint* is an index into `COLOURS`."""

import numpy as np

from tilesat.model.arrays import Array, as_lists, starts_of

_BASE = ("#ffffff", "#2b303b", "#c9c5ba", "#eeebe3", "#d7e9ec", "#1f6fb2", "#e0662b")
#: The background, and holes.
PAPER = 0
#: Outlines and text.
INK = 1
#: The lines between uncovered cells.
RULE = 2
#: A required cell that is uncovered.
FLOOR = 3
#: An optional cell that is uncovered.
SPARE = 4
#: The line of a route.
ROUTE = 5
#: The ends of a path, and the second pair of glued edges.
ACCENT = 6

#: For a heat map, from frozen to free: ColorBrewer's RdYlBu, by Cynthia Brewer, in reverse.
_HEAT = (
    *("#4575b4", "#74add1", "#abd9e9", "#e0f3f8", "#ffffbf"),
    *("#fee090", "#fdae61", "#f46d43", "#d73027", "#a50026"),
)
#: For weights from zero up, each deeper than the last.
_WARM = ("#fde0d2", "#fac6b0", "#f6aa90", "#f08b70")
#: For weights below zero, likewise.
_COOL = ("#d6e4fa", "#bcd4f2", "#9fc2e9", "#80afdf")
_TILES = (
    *("#f2766b", "#5aa9e6", "#f9c74f", "#62c296", "#a98bdc", "#f8a055"),
    *("#8fdbe0", "#f4a6c6", "#b9d96b", "#d066a0", "#d2a679", "#37a8a8"),
)
#: The step from a tile's colour to the next one that it tries. It is coprime to the twelve colours,
#: and so reaches them all.
_STRIDE = 5

COLOURS = (*_BASE, *_HEAT, *_WARM, *_COOL, *_TILES)
#: The first of the paints of a heat map.
FROZEN = len(_BASE)
#: The first of the warm paints.
POSITIVE = FROZEN + len(_HEAT)
#: The first of the cool paints.
NEGATIVE = POSITIVE + len(_WARM)
#: The first of the paints for tiles.
FIRST_TILE = NEGATIVE + len(_COOL)


def heat_paints(freedom: Array) -> Array:
    """Return a paint for each of some numbers from 0 to 1."""
    paints: Array = FROZEN + np.rint(freedom.clip(0, 1) * (len(_HEAT) - 1)).astype(np.uint8)
    return paints


def weight_paints(weights: list[int]) -> Array:
    """Return warm paints for weights from zero up and cool ones below, deeper away from zero."""
    greatest = max(map(abs, weights), default=0) or 1
    # The absolute values up to the greatest are split evenly among the shades.
    depth = np.array([max(0, len(_WARM) * abs(w) - 1) // greatest for w in weights], int)
    paints: Array = np.where([w < 0 for w in weights], NEGATIVE, POSITIVE) + depth
    return paints


def tile_paints(owner: Array, wrap: tuple[int, ...], wishes: Array) -> Array:
    """Return a paint for each tile, which differs from those of its neighbours if any is left.

    This is greedy graph colouring. ``owner`` has the tile at each place, or -1, and ``wishes`` the
    colour that each tile tries first. Large tiles choose first, since a small tile has few
    neighbours and so is likely to find a colour left.
    """
    n_tiles = len(wishes)
    areas = np.bincount(owner[owner >= 0], minlength=n_tiles)
    order = np.argsort(-areas, kind="stable")
    # From here on, a tile goes by its rank in that order.
    rank = np.argsort(order)
    pairs = rank[_neighbours(owner, wrap)]
    # Group the pairs by their later tile, to list the neighbours that choose before each tile.
    later = pairs.max(axis=0)
    earlier = pairs.min(axis=0)
    start = starts_of(np.bincount(later, minlength=n_tiles))
    earlier_neighbours = as_lists(start, earlier[np.argsort(later)])
    colours = (wishes[order] % len(_TILES)).tolist()
    for tile, neighbours in enumerate(earlier_neighbours):
        taken = {colours[neighbour] for neighbour in neighbours}
        if colours[tile] in taken:
            colours[tile] = _free_colour(colours[tile], taken)
    paints: Array = FIRST_TILE + np.array(colours, np.uint8)[rank]
    return paints


def _free_colour(wish: int, taken: set[int]) -> int:
    """Return the first colour from ``wish`` on that is not taken, or ``wish`` if all are."""
    for step in range(len(_TILES)):
        colour = (wish + _STRIDE * step) % len(_TILES)
        if colour not in taken:
            return colour
    return wish


def _neighbours(owner: Array, wrap: tuple[int, ...]) -> Array:
    """Return two rows of tiles, such that the two in each column share an edge."""
    pairs = []
    for axis in range(owner.ndim):
        following = shifted(owner, axis, wraps=axis in wrap)
        meet = (owner != following) & (owner >= 0) & (following >= 0)
        pairs.append([owner[meet], following[meet]])
    return np.concatenate(pairs, axis=1)


def shifted(owner: Array, axis: int, *, wraps: bool) -> Array:
    """Return the owner of the next place along an axis, which past an open end is -1."""
    following = np.roll(owner, -1, axis)
    if not wraps:
        np.moveaxis(following, axis, 0)[-1:] = -1
    return following
