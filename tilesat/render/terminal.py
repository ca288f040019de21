"""Draw on a terminal, or into a pipe.

Each style of drawing takes so many characters a cell. The most detailed one that fits the screen
is used, and a board too wide for all of them is cut into bands of columns.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, zip_longest
from typing import NamedTuple, TextIO

import numpy as np
from rich.color import Color, ColorSystem
from rich.console import COLOR_SYSTEMS, Console, RenderableType
from rich.style import Style

from tilesat.render import characters, palette, raster
from tilesat.render.scene import Panel, Thing, TooLarge, scene_of

_AREA = 40_000
#: The width that a drawing in a pipe prefers. It is never cut into bands to keep to it.
_PIPE_WIDTH = 100
_UNLIMITED = 10**6
_GAP = 3
#: A mid grey, which shows on dark and light screens, stands in for the pale floor.
_ON_SCREEN = {palette.INK: "#1c1c1c", palette.FLOOR: "#8a8a8a", palette.SPARE: "#5f8787"}
#: Of sixteen colours, the nearest would be the same for many tiles. The twelve hues are dealt out.
_SIXTEEN = {palette.INK: 0, palette.FLOOR: 7, palette.SPARE: 8}
_SIXTEEN |= dict.fromkeys(range(palette.POSITIVE, palette.NEGATIVE), 9)
_SIXTEEN |= dict.fromkeys(range(palette.NEGATIVE, palette.FIRST_TILE), 12)
_SIXTEEN |= dict(enumerate((9, 12, 11, 2, 5, 3, 14, 13, 10, 1, 4, 6), palette.FIRST_TILE))


class _Style(NamedTuple):
    """A way to draw a panel in ``per_cell`` characters for each column, and ``extra`` more."""

    lines: Callable[[Panel], list[str]]
    per_cell: int
    extra: int = 0

    def width(self, panel: Panel) -> int:
        return self.per_cell * int(panel.paint.shape[1]) + self.extra


def rendered(content: RenderableType, stream: TextIO) -> str:
    """Return what rich would print to a stream, without wrapping lines for a pipe."""
    console = Console(file=stream)
    console.width = _width(console)
    with console.capture() as capture:
        console.print(content)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def sketch(thing: Thing, stream: TextIO) -> str:
    """Return a drawing that suits a stream: coloured on a terminal, unless ``NO_COLOR`` is set."""
    try:
        panels = scene_of(thing, _AREA).panels
    except TooLarge:
        return "(too large to draw here; -o FILE.png makes a picture)"
    console = Console(file=stream)
    limit = _width(console)
    preferred = _PIPE_WIDTH if limit == _UNLIMITED else limit
    styles = _styles(panels, console)
    style = next((s for s in styles if max(map(s.width, panels)) <= preferred), styles[-1])
    columns = max(1, (limit - style.extra) // style.per_cell)
    bands = [band for panel in panels for band in _bands(panel, columns)]
    return "\n\n".join(_side_by_side(row, style) for row in _flowed(bands, style, preferred))


def _width(console: Console) -> int:
    return console.width if console.is_terminal or "COLUMNS" in os.environ else _UNLIMITED


def _styles(panels: list[Panel], console: Console) -> list[_Style]:
    """Return the styles that the screen can show, the most detailed first."""
    letters = [_Style(partial(characters.lettered, spacing=" "), 2, -1)]
    letters.append(_Style(partial(characters.lettered, spacing=""), 1))
    unicode = console.encoding.startswith("utf")
    if panels[0].routed:
        style = _Style(characters.threaded, 2, int(panels[0].wraps[1]))
        return [style if unicode else style._replace(lines=_threaded_ascii)]
    if not unicode:
        return letters
    if not console.no_color and (system := COLOR_SYSTEMS.get(console.color_system or "")):
        return [_Style(partial(_blocks, scale=n, system=system), n) for n in (4, 2, 1)]
    bare = all(panel.paint.max() < palette.POSITIVE for panel in panels)
    return letters if bare else [_Style(characters.outlined, 4, 1), *letters]


def _threaded_ascii(panel: Panel) -> list[str]:
    plain = str.maketrans("·●│─╭╮╰╯", ".o|-++++")
    return [line.translate(plain) for line in characters.threaded(panel)]


def _blocks(panel: Panel, scale: int, system: ColorSystem) -> list[str]:
    """Draw with half blocks, each of which is two square pixels, one above the other."""
    pixels = raster.pixels_of(panel, scale, palette.PAPER)
    pixels = np.pad(pixels, ((0, len(pixels) % 2), (0, 0)), constant_values=palette.PAPER)
    rows = [
        [_half_blocks(*pair, system) for pair in zip(upper, lower, strict=True)]
        for upper, lower in zip(pixels[::2].tolist(), pixels[1::2].tolist(), strict=True)
    ]
    for (row, column), label in panel.labels.items() if scale == 4 else ():
        _, style = _half_blocks(palette.INK, int(panel.paint[row, column]), system)
        for offset, character in enumerate(characters.fitted(label)):
            rows[2 * row][4 * column + offset] = character, style
    return [
        "".join(
            style.render("".join(character for character, _ in run), color_system=system)
            for style, run in groupby(row, lambda pair: pair[1])
        )
        for row in rows
    ]


def _colour(paint: int, system: ColorSystem) -> Color | None:
    if paint == palette.PAPER:
        return None
    if system == ColorSystem.STANDARD:
        return Color.from_ansi(_SIXTEEN[paint])
    return Color.parse(_ON_SCREEN.get(paint, palette.COLOURS[paint]))


@cache
def _half_blocks(upper: int, lower: int, system: ColorSystem) -> tuple[str, Style]:
    if upper == lower:
        return " ", Style(bgcolor=_colour(upper, system))
    if upper == palette.PAPER:
        return "▄", Style(color=_colour(lower, system))
    return "▀", Style(color=_colour(upper, system), bgcolor=_colour(lower, system))


def _bands(panel: Panel, columns: int) -> Iterator[Panel]:
    width = panel.paint.shape[1]
    if width <= columns:
        yield panel
        return
    for first in range(0, width, columns):
        band, last = np.s_[:, first : first + columns], min(width, first + columns) - 1
        title = ", ".join(filter(None, [panel.title, f"columns {first} to {last}"]))
        links = panel.links[0][band], panel.links[1][band]
        paint, owner = panel.paint[band], panel.owner[band]
        yield replace(panel, paint=paint, owner=owner, links=links, labels={}, title=title)


def _room(panel: Panel, style: _Style) -> int:
    return max(style.width(panel), len(panel.title))


def _flowed(panels: list[Panel], style: _Style, width: int) -> Iterator[list[Panel]]:
    row: list[Panel] = []
    for panel in panels:
        if row and sum(_room(each, style) + _GAP for each in row) + _room(panel, style) > width:
            yield row
            row = []
        row.append(panel)
    yield row


def _side_by_side(panels: list[Panel], style: _Style) -> str:
    titled = any(panel.title for panel in panels)
    rooms, columns = [_room(panel, style) for panel in panels], []
    for panel, room in zip(panels, rooms, strict=True):
        padding = " " * (room - style.width(panel))
        lines = [line + padding for line in style.lines(panel)]
        columns.append([panel.title.ljust(room)] * titled + lines)
    return "\n".join(
        (" " * _GAP)
        .join(part or " " * room for part, room in zip(parts, rooms, strict=True))
        .rstrip()
        for parts in zip_longest(*columns)
    )
