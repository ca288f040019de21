"""Draw on a terminal, or into a pipe.

Each style of drawing takes so many characters a cell. The most detailed one that fits the screen
is used, and a board too wide for all of them is cut into bands of columns.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple, TextIO

import numpy as np
from rich.console import COLOR_SYSTEMS, Console

from tilesat.render import blocks, characters, palette
from tilesat.render.scene import Panel, Thing, TooLarge, scene_of

#: The most places that are drawn.
_MOST_PLACES = 40_000
#: The width that a drawing in a pipe prefers. It is never cut into bands to keep to it.
_PIPE_WIDTH = 100
#: Stands for the width of a stream that has none.
_UNLIMITED = 10**6
#: The spaces between two panels.
_GAP = 3


class _Style(NamedTuple):
    """A way to draw a panel, in ``per_cell`` characters for each column and ``extra`` more.

    ``extra`` is -1 where spaces stand only between the columns.
    """

    lines: Callable[[Panel], list[str]]
    per_cell: int
    extra: int = 0

    def width(self, panel: Panel) -> int:
        return self.per_cell * int(panel.paint.shape[1]) + self.extra


def sketch(thing: Thing, stream: TextIO) -> str:
    """Return a drawing that suits a stream: coloured on a terminal, unless ``NO_COLOR`` is set."""
    try:
        panels = scene_of(thing, _MOST_PLACES).panels
    except TooLarge:
        return "(too large to draw here; -o FILE.png makes a picture)"
    console = Console(file=stream)
    limit = _width(console)
    preferred = _PIPE_WIDTH if limit == _UNLIMITED else limit
    style = _first_that_fits(_styles(panels, console), panels, preferred)
    columns = max(1, (limit - style.extra) // style.per_cell)
    bands = [band for panel in panels for band in _bands(panel, columns)]
    return "\n\n".join(_side_by_side(row, style) for row in _rows(bands, style, preferred))


def _width(console: Console) -> int:
    return console.width if console.is_terminal or "COLUMNS" in os.environ else _UNLIMITED


def _styles(panels: list[Panel], console: Console) -> list[_Style]:
    """Return the styles that the screen can show, the most detailed first."""
    has_unicode = console.encoding.startswith("utf")
    if panels[0].routed:
        threaded = characters.threaded if has_unicode else characters.threaded_in_ascii
        seam_width = 1 if panels[0].wraps[1] else 0
        return [_Style(threaded, per_cell=2, extra=seam_width)]
    lettered = [
        _Style(partial(characters.lettered, spacing=" "), per_cell=2, extra=-1),
        _Style(partial(characters.lettered, spacing=""), per_cell=1),
    ]
    if not has_unicode:
        return lettered
    system = COLOR_SYSTEMS.get(console.color_system or "")
    if system is not None and not console.no_color:
        return [
            _Style(partial(blocks.coloured, scale=scale, system=system), per_cell=scale)
            for scale in (4, 2, 1)
        ]
    # The paints of weights and of tiles are the last in the palette.
    has_tiles_or_weights = any(panel.paint.max() >= palette.POSITIVE for panel in panels)
    if has_tiles_or_weights:
        return [_Style(characters.outlined, per_cell=4, extra=1), *lettered]
    return lettered


def _first_that_fits(styles: list[_Style], panels: list[Panel], width: int) -> _Style:
    """Return the first style in which every panel keeps to a width, or else the last."""
    for style in styles:
        if all(style.width(panel) <= width for panel in panels):
            return style
    return styles[-1]


def _bands(panel: Panel, columns: int) -> Iterator[Panel]:
    """Cut a panel into bands of at most so many columns."""
    width = panel.paint.shape[1]
    if width <= columns:
        yield panel
        return
    down, right = panel.links
    left = np.roll(right, 1, axis=1)
    for first in range(0, width, columns):
        end = min(width, first + columns)
        band = np.s_[:, first:end]
        span = f"columns {first} to {end - 1}"
        yield replace(
            panel,
            paint=panel.paint[band],
            owner=panel.owner[band],
            links=(down[band], right[band]),
            links_from_left=left[band],
            labels={},
            title=f"{panel.title}, {span}" if panel.title else span,
        )


def _room(panel: Panel, style: _Style) -> int:
    """Return the width of a panel with its title."""
    return max(style.width(panel), len(panel.title))


def _rows(panels: list[Panel], style: _Style, width: int) -> Iterator[list[Panel]]:
    """Yield as many panels at a time as fit side by side."""
    row: list[Panel] = []
    used = 0
    for panel in panels:
        room = _room(panel, style)
        if row and used + room > width:
            yield row
            row = []
            used = 0
        row.append(panel)
        used += room + _GAP
    yield row


def _side_by_side(panels: list[Panel], style: _Style) -> str:
    """Return the drawings of some panels beside each other, under their titles if any has one."""
    titled = any(panel.title for panel in panels)
    rooms = [_room(panel, style) for panel in panels]
    drawings = []
    for panel, room in zip(panels, rooms, strict=True):
        # Escape codes take no room, so a line cannot be padded by its length.
        padding = " " * (room - style.width(panel))
        heading = [panel.title.ljust(room)] if titled else []
        drawings.append(heading + [line + padding for line in style.lines(panel)])
    gap = " " * _GAP
    lines = []
    for parts in zip_longest(*drawings):
        filled = [part or " " * room for part, room in zip(parts, rooms, strict=True)]
        lines.append(gap.join(filled).rstrip())
    return "\n".join(lines)
