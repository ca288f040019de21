"""One panel as rounded boxes, in units of one cell.

A tile needs no tracing of its outline: it is the union of a box for each of its rows and columns,
a little narrower than the cells, and the dark backing that shows around it is the outline. An
*inset* is how far a box keeps from the edges of its cells. A negative one makes it stick out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tilesat.model import Array
from tilesat.render import palette, raster
from tilesat.render.scene import Panel

#: How far outside the board the dots lie that mark a glued edge.
_SEAM_DISTANCE = 0.27
#: The radius of those dots.
_SEAM_RADIUS = 0.08


class Boxes(NamedTuple):
    """Rectangles of one paint, each a row of left, top, right and bottom."""

    corners: Array
    paint: int
    radius: float = 0.0


def boxes_of(panel: Panel) -> list[Boxes]:
    """Return the boxes of a panel from back to front, with its top left corner at the origin."""
    on_floor = _route(panel) if panel.routed else _tiles(panel)
    return [boxes for boxes in (*_floor(panel), *on_floor, *_seams(panel)) if len(boxes.corners)]


def _floor(panel: Panel) -> Iterator[Boxes]:
    """Yield the backing, the grid of uncovered cells, and a dot on each that is optional."""
    cells = panel.paint != palette.PAPER
    uncovered = cells & (panel.owner < 0)
    yield Boxes(_patch(cells, inset=-0.05), palette.INK, radius=0.08)
    yield Boxes(_patch(uncovered, inset=0), palette.RULE)
    for paint in np.unique(panel.paint[uncovered]).tolist():
        yield Boxes(_squares(uncovered & (panel.paint == paint), inset=0.025), paint)
    optional = uncovered & (panel.paint == palette.SPARE)
    yield Boxes(_squares(optional, inset=0.42), palette.RULE, radius=0.08)


def _tiles(panel: Panel) -> Iterator[Boxes]:
    covered = panel.owner >= 0
    has_uncovered_cells = (panel.paint[~covered] != palette.PAPER).any()
    if has_uncovered_cells:
        # Their floor lies over the backing, so the outline of the tiles is painted again.
        yield Boxes(_patch(covered, inset=-0.025), palette.INK, radius=0.06)
    down, right = panel.links
    in_column = down | np.roll(down, 1, axis=0)
    in_row = right | np.roll(right, 1, axis=1)
    filled_corners = raster.filled_corners(panel)
    for paint in np.unique(panel.paint[covered]).tolist():
        places = covered & (panel.paint == paint)
        columns = _runs(places & in_column, down, axis=0, inset=0.04, reach=0.2)
        # A cell without any link counts as a row.
        rows = _runs(places & (in_row | ~in_column), right, axis=1, inset=0.04, reach=0.2)
        yield Boxes(np.concatenate([columns, rows]), paint, radius=0.12)
        # The rows and columns leave a speck open where four cells of a tile meet. The padding moves
        # each mark to the square's bottom right cell, and repeats one on a seam at both edges.
        # Subtracting half a cell then centres its box on the corner.
        specks = np.pad(places & filled_corners, (1, 0), "wrap")
        yield Boxes(_squares(specks, inset=0.3) - 0.5, paint)


def _route(panel: Panel) -> Iterator[Boxes]:
    """Yield the line of a route, and a disc where it ends or changes its layer."""
    for axis, links in enumerate(panel.links):
        places = links | np.roll(links, 1, axis)
        yield Boxes(_runs(places, links, axis, inset=0.33, reach=0.35), palette.ROUTE, radius=0.17)
    changes_layer = np.zeros(panel.paint.shape, bool)
    for place in panel.labels:
        changes_layer[place] = True
    ends = (raster.degrees(panel) == 1) & ~changes_layer
    yield Boxes(_squares(ends, inset=0.2), palette.ACCENT, radius=0.3)
    yield Boxes(_squares(changes_layer, inset=0.17), palette.ROUTE, radius=0.33)


def _seams(panel: Panel) -> Iterator[Boxes]:
    """Mark two glued edges with dots beside them, in one colour for each pair."""
    for axis, paint in enumerate((palette.ROUTE, palette.ACCENT)):
        if not panel.wraps[axis]:
            continue
        along = np.arange(panel.paint.shape[1 - axis] + 1)
        for side in (-_SEAM_DISTANCE, panel.paint.shape[axis] + _SEAM_DISTANCE):
            across = np.full_like(along, side, float)
            x, y = (along, across) if axis == 0 else (across, along)
            centres = np.column_stack([x, y, x, y])
            yield Boxes(_inset(centres, -_SEAM_RADIUS), paint, radius=_SEAM_RADIUS)


def _squares(places: Array, inset: float) -> Array:
    """Return a box for each of some places."""
    rows, columns = np.nonzero(places)
    return _inset(np.column_stack([columns, rows, columns + 1, rows + 1]), inset)


def _patch(places: Array, inset: float) -> Array:
    """Return a box for each run of places in a row. A positive inset would leave gaps."""
    links = places & np.roll(places, -1, axis=1)
    links[:, -1] = False
    return _runs(places, links, axis=1, inset=inset)


def _runs(places: Array, links: Array, axis: int, inset: float, reach: float = 0.0) -> Array:
    """Return a box for each run of linked places along an axis.

    ``links`` says whether a place is joined to the next. A run that crosses the seam becomes two
    boxes, each of which sticks out of the board by ``reach``.
    """
    if axis == 0:
        transposed = _runs(places.T, links.T, axis=1, inset=inset, reach=reach)
        return transposed[:, [1, 0, 3, 2]]
    width = places.shape[1]
    goes_on = links & places
    crosses_seam = goes_on[:, -1].copy()
    goes_on[:, -1] = False
    # A run starts where no link arrives, and ends where none leaves. Both come in reading order, so
    # the two lists pair up.
    rows, first = np.nonzero(places & ~np.roll(goes_on, 1, axis=1))
    _, last = np.nonzero(places & ~goes_on)
    corners = _inset(np.column_stack([first, rows, last + 1, rows + 1]), inset)
    corners[crosses_seam[rows] & (first == 0), 0] = -reach
    corners[crosses_seam[rows] & (last + 1 == width), 2] = width + reach
    return corners


def _inset(corners: Array, inset: float) -> Array:
    smaller: Array = corners + np.array([inset, inset, -inset, -inset])
    return smaller
