"""Write a figure as SVG."""

import base64
import html

import numpy as np

from tilesat.render.figure import Bitmap, Figure, Label
from tilesat.render.palette import COLOURS, PAPER
from tilesat.render.shapes import Boxes

#: Units to a cell: enough that all coordinates can be whole numbers.
_UNIT = 200
#: How far the baseline of a text lies below its middle, as a share of its size.
_BASELINE = 0.36


def svg_of(figure: Figure) -> str:
    """Return the text of an SVG file."""
    width = round(figure.width * figure.scale)
    height = round(figure.height * figure.scale)
    view = f"0 0 {_units(figure.width)} {_units(figure.height)}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="{view}" stroke-linejoin="round" text-anchor="middle" '
            'font-family="Helvetica, Arial, sans-serif">',
            f'<rect width="100%" height="100%" fill="{COLOURS[PAPER]}"/>',
            *(_image(bitmap, figure.scale) for bitmap in figure.bitmaps),
            *map(_path, figure.boxes),
            *map(_text, figure.labels),
            "</svg>\n",
        ]
    )


def _units(cells: float) -> int:
    return round(cells * _UNIT)


def _path(boxes: Boxes) -> str:
    """Return rounded boxes: smaller ones, drawn with a wide pen whose joins are round."""
    # Half the stroke's width. It is a unit short of the radius, so that the inner box of a disc
    # does not shrink to a point.
    pen = max(0, _units(boxes.radius) - 1)
    inset = np.array([pen, pen, -pen, -pen])
    corners = (boxes.corners * _UNIT).round().astype(int) + inset
    steps = "".join(f"M{x} {y}H{right}V{bottom}H{x}z" for x, y, right, bottom in corners.tolist())
    colour = COLOURS[boxes.paint]
    stroke = f' stroke="{colour}" stroke-width="{2 * pen}"' if pen else ""
    return f'<path fill="{colour}"{stroke} d="{steps}"/>'


def _text(label: Label) -> str:
    text = html.escape("".join(filter(str.isprintable, label.text)))
    return (
        f'<text x="{_units(label.x)}" y="{_units(label.y + _BASELINE * label.size)}" '
        f'font-size="{_units(label.size)}" fill="{COLOURS[label.paint]}">{text}</text>'
    )


def _image(bitmap: Bitmap, scale: int) -> str:
    from tilesat.render.png import encoded, image_of

    height, width = (_units(side / scale) for side in bitmap.pixels.shape)
    data = base64.b64encode(encoded(image_of(bitmap.pixels))).decode()
    return (
        f'<image x="{_units(bitmap.x)}" y="{_units(bitmap.y)}" width="{width}" height="{height}" '
        f'style="image-rendering:pixelated" href="data:image/png;base64,{data}"/>'
    )
