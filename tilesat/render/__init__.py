"""Pictures of boards, tilings, obstructions, heat maps and routes.

Whatever is drawn first becomes a `scene.Scene` of flat panels. The `terminal` shows that as plain
`characters` or as coloured `blocks`. For a file, `figure` turns it into boxes and labels, which
`svg` and `png` write out.

Throughout, a *paint* is an index into `palette.COLOURS`, and a *place* is a position in a board's
box, be it a cell or a hole.
"""

from pathlib import Path

from tilesat.errors import InputError
from tilesat.files import StrPath, write_file
from tilesat.render.scene import Thing, TooLarge, has_picture, scene_of

__all__ = ["draw", "notebook_svg"]

#: The most places that a picture in a file may show.
_FILE_AREA = 25_000_000
#: The most places that a notebook shows unasked.
_NOTEBOOK_AREA = 1_000_000


def draw(thing: Thing, path: StrPath) -> None:
    """Write a picture, as SVG or PNG according to the end of ``path``.

    ``thing`` is a board, instance, piece, tiling, route or result. Several of them, in a list or
    any other iterable, make a sheet. A board in three dimensions is drawn layer by layer.
    """
    from tilesat.render.figure import figure_of
    from tilesat.render.png import png_of
    from tilesat.render.svg import svg_of

    suffix = Path(path).suffix.lower()
    if suffix not in (".svg", ".png"):
        raise InputError(f"cannot draw {path}: the name must end in .svg or .png")
    figure = figure_of(scene_of(thing, _FILE_AREA))
    write_file(path, svg_of(figure) if suffix == ".svg" else png_of(figure))


def notebook_svg(thing: Thing) -> str | None:
    """Return the picture that Jupyter shows, or ``None`` where the ``repr`` says more."""
    from tilesat.render.figure import figure_of
    from tilesat.render.svg import svg_of

    if not has_picture(thing):
        return None
    try:
        scene = scene_of(thing, _NOTEBOOK_AREA)
    except TooLarge:
        return None
    return svg_of(figure_of(scene))
