"""Lay a scene out on a page as boxes, bitmaps and labels, in units of one cell.

A *point* is a pixel of the SVG at its natural size, and ``scale`` is the points to a cell's side.
"""

import math
import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tilesat.model import Array
from tilesat.render import palette, raster
from tilesat.render.scene import Panel, Scene
from tilesat.render.shapes import Boxes, boxes_of

#: Panels with more places than this in all are drawn as pixels.
_SHAPED_AREA = 60_000
#: The width and height in points that a figure keeps within, while cells stay visible.
_PAGE = 900
#: The most points that a cell is wide.
_LARGEST_CELL = 40
#: The fewest points at which a cell's boxes stay visible.
_SMALLEST_CELL = 6
#: The fewest points at which a cell has room for a label.
_SMALLEST_LABELLED_CELL = 14
#: A figure that would be more pages than this wide or high gets the scale of a bitmap.
_MOST_PAGES = 20
#: A bitmap of more places than this has one pixel for each, and no lines between them.
_LINED_AREA = 2_000_000
#: Panels that are at most so many cells wide in all stand in one row.
_ONE_ROW_WIDTH = 36
#: The size of titles and captions.
_TEXT_POINTS = 13
#: The mean width of a character, as a share of its size.
_CHARACTER_WIDTH = 0.58
#: The height of a line of the caption, likewise.
_LINE_HEIGHT = 1.4
#: A figure is widened for a caption of up to so many characters. A longer one is wrapped.
_CAPTION_LENGTH = 60


class Label(NamedTuple):
    """Text, centred on a point."""

    x: float
    y: float
    text: str
    size: float
    paint: int = palette.INK


class Bitmap(NamedTuple):
    """A panel as pixels, `Figure.scale` to a cell's side. Its top left corner is at ``x, y``."""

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


class _Grid(NamedTuple):
    """Equal slots, each for a panel under its title. Lengths are in cells."""

    columns: int
    rows: int
    slot_width: float
    slot_height: float
    margin: float
    title_height: float
    text_size: float
    #: The points to a cell.
    scale: int
    #: Whether panels are drawn as boxes, and not as pixels.
    shaped: bool


def figure_of(scene: Scene) -> Figure:
    """Lay the panels out in a grid, each under its title, with the caption below."""
    grid = _grid_for(scene)
    text_size = grid.text_size
    caption_width = min(len(scene.caption) + 4, _CAPTION_LENGTH) * text_size * _CHARACTER_WIDTH
    width = max(grid.columns * grid.slot_width, caption_width)
    line_length = max(1, int(width / (text_size * _CHARACTER_WIDTH)) - 2)
    caption = textwrap.wrap(scene.caption, line_length)
    caption_top = grid.rows * grid.slot_height + grid.margin / 2
    caption_height = _LINE_HEIGHT * text_size * (len(caption) + 0.5) if caption else 0
    figure = Figure(width, caption_top + caption_height, grid.scale)
    for index, panel in enumerate(scene.panels):
        _add_panel(figure, grid, index, panel)
    for index, line in enumerate(caption):
        y = caption_top + (_LINE_HEIGHT * index + 0.5) * text_size
        figure.labels.append(Label(width / 2, y, line, text_size))
    return figure


def _grid_for(scene: Scene) -> _Grid:
    panels = scene.panels
    height = max(panel.paint.shape[0] for panel in panels)
    width = max(panel.paint.shape[1] for panel in panels)
    columns = _columns(scene, height, width)
    rows = math.ceil(len(panels) / columns)
    shaped = sum(panel.paint.size for panel in panels) <= _SHAPED_AREA
    scale = _scale(columns * (width + 1), rows * (height + 1), shaped=shaped)
    text_size = _TEXT_POINTS / scale
    margin = max(0.5, text_size) if shaped else math.ceil(text_size)
    longest_title = max(len(panel.title) for panel in panels)
    title_height = 1.6 * text_size if longest_title else 0
    return _Grid(
        columns=columns,
        rows=rows,
        slot_width=max(width, longest_title * text_size * _CHARACTER_WIDTH) + 2 * margin,
        slot_height=title_height + height + 1.5 * margin,
        margin=margin,
        title_height=title_height,
        text_size=text_size,
        scale=scale,
        shaped=shaped,
    )


def _columns(scene: Scene, height: int, width: int) -> int:
    """Return how many panels stand side by side, keeping the layers of each board in one row."""
    count = len(scene.panels)
    if count * (width + 1) <= _ONE_ROW_WIDTH:
        return count
    # Solve columns * (width + 1) = 1.5 * rows * (height + 2), with rows = count / columns, for a
    # figure that is 3 wide to 2 high. The 1 and the 2 allow for margins and titles.
    wanted = math.sqrt(1.5 * count * (height + 2) / (width + 1))
    stacks = max(1, round(wanted / scene.layers))
    return min(count, stacks * scene.layers)


def _scale(width: int, height: int, *, shaped: bool) -> int:
    """Return the points to a cell, for a figure of so many cells."""
    longest_side = max(width, height)
    if shaped and longest_side * _SMALLEST_CELL <= _MOST_PAGES * _PAGE:
        return min(_LARGEST_CELL, max(_SMALLEST_CELL, _PAGE // longest_side))
    # The scale of a bitmap: four pixels leave room for a line between cells.
    return 4 if width * height <= _LINED_AREA else 1


def _add_panel(figure: Figure, grid: _Grid, index: int, panel: Panel) -> None:
    """Add a panel and its title, centred in their slot."""
    row, column = divmod(index, grid.columns)
    middle = figure.width / 2 + (column - (grid.columns - 1) / 2) * grid.slot_width
    top = row * grid.slot_height + grid.margin
    if panel.title:
        figure.labels.append(Label(middle, top + 0.4 * grid.text_size, panel.title, grid.text_size))
    x = middle - panel.paint.shape[1] / 2
    y = top + grid.title_height
    if not grid.shaped:
        outline = palette.FLOOR if panel.routed else palette.INK
        pixels = raster.pixels_of(panel, figure.scale, outline)
        figure.bitmaps.append(Bitmap(round(x), round(y), pixels))
        return
    offset = np.array([x, y, x, y])
    figure.boxes += [boxes._replace(corners=boxes.corners + offset) for boxes in boxes_of(panel)]
    if figure.scale >= _SMALLEST_LABELLED_CELL:
        figure.labels += _cell_labels(panel, x, y)


def _cell_labels(panel: Panel, x: float, y: float) -> list[Label]:
    """Return the labels of a panel whose corner is at ``x, y``, each made to fit its cell."""
    paint = palette.PAPER if panel.routed else palette.INK
    labels = []
    for (row, column), text in panel.labels.items():
        short = text if len(text) <= 6 else text[:4] + ".."
        # The text takes at most 0.8 of the cell's width.
        size = min(0.42, 0.8 / (_CHARACTER_WIDTH * len(short)))
        labels.append(Label(x + column + 0.5, y + row + 0.5, short, size, paint))
    return labels
