"""A panel in colour on a terminal, where a half block is two pixels, one above the other."""

from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rich.color import Color, ColorSystem
from rich.style import Style

from tilesat.render import characters, palette, raster
from tilesat.render.scene import Panel

#: The scale, in pixels to a cell's side, at which a cell has room for a label.
_LABELLED_SCALE = 4
#: A mid grey, which shows on dark and light screens, stands in for the pale floor.
_ON_SCREEN = {palette.INK: "#1c1c1c", palette.FLOOR: "#8a8a8a", palette.SPARE: "#5f8787"}
#: The ANSI colour of each tile paint. They are listed because many of the paints have the same
#: nearest colour among the sixteen.
_ANSI_OF_TILES = (9, 12, 11, 2, 5, 3, 14, 13, 10, 1, 4, 6)
#: The same for the paints of a heat map.
_ANSI_OF_HEAT = (4, 12, 6, 14, 15, 11, 3, 9, 1, 5)
#: The number of each paint on a terminal with sixteen colours.
_ANSI = {
    palette.INK: 0,
    palette.FLOOR: 7,
    palette.SPARE: 8,
    **dict(enumerate(_ANSI_OF_HEAT, palette.FROZEN)),
    **dict.fromkeys(range(palette.POSITIVE, palette.NEGATIVE), 9),
    **dict.fromkeys(range(palette.NEGATIVE, palette.FIRST_TILE), 12),
    **dict(enumerate(_ANSI_OF_TILES, palette.FIRST_TILE)),
}


class _Glyph(NamedTuple):
    character: str
    style: Style


def coloured(panel: Panel, scale: int, system: ColorSystem) -> list[str]:
    """Return the lines of a panel, with their escape codes.

    Each place is ``scale`` characters wide and ``scale / 2`` lines high.
    """
    pixels = raster.pixels_of(panel, scale, outline=palette.PAPER)
    if len(pixels) % 2:
        pixels = np.pad(pixels, ((0, 1), (0, 0)), constant_values=palette.PAPER)
    lines = []
    for uppers, lowers in zip(pixels[::2].tolist(), pixels[1::2].tolist(), strict=True):
        pairs = zip(uppers, lowers, strict=True)
        lines.append([_half_block(upper, lower, system) for upper, lower in pairs])
    if scale == _LABELLED_SCALE:
        for (row, column), label in panel.labels.items():
            # A half block's style has the upper paint as its foreground, and the lower as
            # background.
            ink_on_paint = _half_block(palette.INK, int(panel.paint[row, column]), system).style
            for at, character in enumerate(characters.fitted(label), scale * column):
                lines[scale // 2 * row][at] = _Glyph(character, ink_on_paint)
    return [_with_escape_codes(line, system) for line in lines]


def _with_escape_codes(glyphs: list[_Glyph], system: ColorSystem) -> str:
    """Return the text of a line, with one code for each run of glyphs in the same style."""
    runs = []
    for style, run in groupby(glyphs, key=lambda glyph: glyph.style):
        text = "".join(glyph.character for glyph in run)
        runs.append(style.render(text, color_system=system))
    return "".join(runs)


@cache
def _half_block(upper: int, lower: int, system: ColorSystem) -> _Glyph:
    """Return the glyph that shows two paints."""
    if upper == lower:
        return _Glyph(" ", Style(bgcolor=_colour(upper, system)))
    if upper == palette.PAPER:
        return _Glyph("▄", Style(color=_colour(lower, system)))
    return _Glyph("▀", Style(color=_colour(upper, system), bgcolor=_colour(lower, system)))


def _colour(paint: int, system: ColorSystem) -> Color | None:
    """Return the colour of a paint. The paper is the screen's own background."""
    if paint == palette.PAPER:
        return None
    if system == ColorSystem.STANDARD:
        return Color.from_ansi(_ANSI[paint])
    return Color.parse(_ON_SCREEN.get(paint, palette.COLOURS[paint]))
