"""A scene as rounded boxes and labels, in units of one cell.

A tile needs no tracing of its outline: it is the union of a box for each of its rows and columns,
a little narrower than the cells, and the dark backing that shows around it is the outline.
"""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tilesat.model import Array
from tilesat.render import palette, raster
from tilesat.render.scene import Panel, Scene

#: Panels with more places than this in all are drawn as pixels.
_SHAPED_AREA = 60_000
#: The width and height in points that a figure keeps within, while cells stay visible.
_PAGE = 900
_LARGEST_CELL, _SMALLEST_CELL = 40, 6
_TEXT_POINTS = 13
#: The mean width of a character, as a share of its size.
_CHARACTER = 0.58


class Boxes(NamedTuple):
    """Rectangles of one paint, each a row of left, top, right and bottom."""

    corners: Array
    paint: int
    radius: float = 0.0


class Label(NamedTuple):
    """Text, centred on a point."""

    x: float
    y: float
    text: str
    size: float
    paint: int = palette.INK


class Bitmap(NamedTuple):
    """The paints of `Figure.scale` pixels a cell, with their top left corner."""

    x: int
    y: int
    pixels: Array


@dataclass
class Figure:
    """What to paint, from back to front. A cell is ``scale`` points wide."""

    width: float
    height: float
    scale: int
    bitmaps: list[Bitmap] = field(default_factory=list)
    boxes: list[Boxes] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)


def figure_of(scene: Scene) -> Figure:
    """Lay the panels out in a grid, each under its title, with the caption below."""
    panels = scene.panels
    height, width = (max(panel.paint.shape[axis] for panel in panels) for axis in (0, 1))
    columns = _columns(scene, height, width)
    rows = math.ceil(len(panels) / columns)
    shaped = sum(panel.paint.size for panel in panels) <= _SHAPED_AREA
    scale = _scale(columns * (width + 1), rows * (height + 1), shaped)
    text = _TEXT_POINTS / scale
    margin = max(0.5, text) if shaped else math.ceil(text)
    heading = 1.6 * text * any(panel.title for panel in panels)
    pitch_x = max(width, *(len(panel.title) * text * _CHARACTER for panel in panels)) + 2 * margin
    pitch_y = heading + height + 1.5 * margin
    across = max(columns * pitch_x, min(len(scene.caption) + 4, 60) * text * _CHARACTER)
    caption = textwrap.wrap(scene.caption, max(1, int(across / (text * _CHARACTER)) - 2))
    bottom = rows * pitch_y + margin / 2
    figure = Figure(across, bottom + 1.4 * text * (len(caption) + 0.5 * bool(caption)), scale)
    for index, panel in enumerate(panels):
        row, column = divmod(index, columns)
        middle, top = across / 2 + (column - (columns - 1) / 2) * pitch_x, row * pitch_y + margin
        if panel.title:
            figure.labels.append(Label(middle, top + 0.4 * text, panel.title, text))
        _place(figure, panel, middle - panel.paint.shape[1] / 2, top + heading, shaped)
    for index, line in enumerate(caption):
        figure.labels.append(Label(across / 2, bottom + (1.4 * index + 0.5) * text, line, text))
    return figure


def _columns(scene: Scene, height: int, width: int) -> int:
    """Return how many panels stand side by side: about 3 by 2 in all, and whole stacks."""
    count = len(scene.panels)
    if count * (width + 1) <= 36:
        return count
    wanted = math.sqrt(1.5 * count * (height + 2) / (width + 1))
    return min(count, scene.layers * max(1, round(wanted / scene.layers)))


def _scale(width: int, height: int, shaped: bool) -> int:
    if shaped and max(width, height) * _SMALLEST_CELL <= 20 * _PAGE:
        return min(_LARGEST_CELL, max(_SMALLEST_CELL, _PAGE // max(width, height)))
    return 4 if width * height <= 2_000_000 else 1


def _place(figure: Figure, panel: Panel, x: float, y: float, shaped: bool) -> None:
    if not shaped:
        outline = palette.FLOOR if panel.routed else palette.INK
        pixels = raster.pixels_of(panel, figure.scale, outline)
        figure.bitmaps.append(Bitmap(round(x), round(y), pixels))
        return
    for boxes in (*_floor(panel), *(_route if panel.routed else _tiles)(panel), *_seams(panel)):
        if len(boxes.corners):
            figure.boxes.append(boxes._replace(corners=boxes.corners + np.array([x, y, x, y])))
    for (row, column), text in panel.labels.items() if figure.scale >= 14 else ():
        short = text if len(text) <= 6 else text[:4] + ".."
        size = min(0.42, 0.8 / (_CHARACTER * len(short)))
        paint = palette.PAPER if panel.routed else palette.INK
        figure.labels.append(Label(x + column + 0.5, y + row + 0.5, short, size, paint))


def _squares(places: Array, inset: float) -> Array:
    rows, columns = np.nonzero(places)
    return _inset(np.column_stack([columns, rows, columns + 1, rows + 1]), inset)


def _inset(corners: Array, inset: float) -> Array:
    smaller: Array = corners + np.array([inset, inset, -inset, -inset])
    return smaller


def _runs(places: Array, links: Array, axis: int, inset: float, reach: float = 0.0) -> Array:
    """Return a box for each run of linked places. One that crosses the seam sticks out a little."""
    if axis == 0:
        return _runs(places.T, links.T, 1, inset, reach)[:, [1, 0, 3, 2]]
    inner = links & places
    seam = inner[:, -1].copy()
    inner[:, -1] = False
    rows, first = np.nonzero(places & ~np.roll(inner, 1, 1))
    last = np.nonzero(places & ~inner)[1]
    corners = _inset(np.column_stack([first, rows, last + 1, rows + 1]), inset)
    corners[seam[rows] & (first == 0), 0] = -reach
    corners[seam[rows] & (last + 1 == places.shape[1]), 2] = places.shape[1] + reach
    return corners


def _patch(places: Array, inset: float) -> Array:
    """Return few boxes that cover some places. The inset must not be positive."""
    links = places & np.roll(places, -1, 1)
    links[:, -1] = False
    return _runs(places, links, 1, inset)


def _floor(panel: Panel) -> Iterator[Boxes]:
    cells = panel.paint != palette.PAPER
    bare = cells & (panel.owner < 0)
    yield Boxes(_patch(cells, -0.05), palette.INK, 0.08)
    yield Boxes(_patch(bare, 0), palette.RULE)
    for paint in np.unique(panel.paint[bare]).tolist():
        yield Boxes(_squares(bare & (panel.paint == paint), 0.025), paint)
    yield Boxes(_squares(bare & (panel.paint == palette.SPARE), 0.42), palette.RULE, 0.08)


def _tiles(panel: Panel) -> Iterator[Boxes]:
    covered = panel.owner >= 0
    if (panel.paint[~covered] != palette.PAPER).any():
        yield Boxes(_patch(covered, -0.025), palette.INK, 0.06)
    down, right = panel.links
    tall, wide = down | np.roll(down, 1, 0), right | np.roll(right, 1, 1)
    corners = raster.filled_corners(panel)
    for paint in np.unique(panel.paint[covered]).tolist():
        places = covered & (panel.paint == paint)
        parts = [
            _runs(places & tall, down, 0, 0.04, reach=0.2),
            _runs(places & (wide | ~tall), right, 1, 0.04, reach=0.2),
        ]
        yield Boxes(np.concatenate(parts), paint, 0.12)
        points = np.pad(places & corners, (1, 0), "wrap")  # A point on a seam is on both sides.
        yield Boxes(_squares(points, 0.3) - 0.5, paint)


def _route(panel: Panel) -> Iterator[Boxes]:
    for axis, links in enumerate(panel.links):
        places = links | np.roll(links, 1, axis)
        yield Boxes(_runs(places, links, axis, 0.33, reach=0.35), palette.ROUTE, 0.17)
    ends, stairs = raster.degrees(panel) == 1, np.zeros(panel.paint.shape, bool)
    for place in panel.labels:
        stairs[place] = True
    yield Boxes(_squares(ends & ~stairs, 0.2), palette.ACCENT, 0.3)
    yield Boxes(_squares(stairs, 0.17), palette.ROUTE, 0.33)


def _seams(panel: Panel) -> Iterator[Boxes]:
    """Mark two glued edges with dots beside them, in one colour for each pair."""
    for axis, paint in enumerate((palette.ROUTE, palette.ACCENT)):
        length, depth = panel.paint.shape[1 - axis], panel.paint.shape[axis]
        along = np.arange(length + 1) if panel.wraps[axis] else np.zeros(0)
        for side in (-0.27, depth + 0.27):
            centres = np.column_stack([along, np.full_like(along, side, float)])
            centres = centres[:, ::-1] if axis else centres
            yield Boxes(_inset(np.tile(centres, 2), -0.08), paint, 0.08)
