"""Draw each cell as a square of pixels: for the terminal, and for boards too large for shapes.

A *panel* is one flat layer of a board, with what lies on it (see `scene.Panel`). A *place* is a
cell or a hole, and a *paint* is an index into `palette.COLOURS`. The *scale* is the side of a
place's square, in pixels.

Of a panel's links, ``down[y, x]`` is true if the tile or route at (y, x) goes on to (y + 1, x), and
``right[y, x]`` if it goes on to (y, x + 1). ``np.roll`` wraps them round on purpose: a link from
the last row or column leads to the first, and is true only across the seam of a wrapped board.
"""

import numpy as np

from tilesat.model import Array
from tilesat.render import palette
from tilesat.render.scene import Panel

#: The least scale that has room for a line between cells.
_LINED_SCALE = 3
#: The least scale that has room for a gap between the strands of a route.
_LINED_ROUTE_SCALE = 2


def pixels_of(panel: Panel, scale: int, outline: int) -> Array:
    """Return the paints of ``scale`` by ``scale`` pixels for each place.

    The last row and column of a place's pixels have the paint ``outline``, unless the place is a
    hole, or its tile or the route goes on there. At too small a scale there is no outline.
    """
    down, right = panel.links
    paint = panel.paint
    if panel.routed:
        paint = np.where(degrees(panel) > 0, palette.ROUTE, paint).astype(np.uint8)
    pixels = paint.repeat(scale, 0).repeat(scale, 1)
    if scale >= (_LINED_ROUTE_SCALE if panel.routed else _LINED_SCALE):
        edge = np.where(paint == palette.PAPER, palette.PAPER, outline)
        last = slice(scale - 1, None, scale)
        pixels[last, :] = np.where(down, paint, edge).repeat(scale, 1)
        pixels[:, last] = np.where(right, paint, edge).repeat(scale, 0)
        pixels[last, last] = np.where(filled_corners(panel), paint, edge)
    return pixels


def degrees(panel: Panel) -> Array:
    """Return how many links meet at each place."""
    down, right = panel.links
    up = np.roll(down, 1, axis=0)
    left = np.roll(right, 1, axis=1)
    total: Array = down.astype(np.uint8) + right + up + left
    return total


def filled_corners(panel: Panel) -> Array:
    """Return the places that are the top left of a 2x2 square within one tile."""
    down, right = panel.links
    if panel.routed:
        return np.zeros_like(down)
    # The square's left, top and right links put all four cells in one tile, so the bottom link
    # needs no test.
    corners: Array = down & right & np.roll(down, -1, axis=1)
    return corners
