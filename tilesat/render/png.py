"""Write a figure as PNG.

A figure is measured in cells, each `Figure.scale` *points* wide. A point is a pixel of the SVG at
its natural size, and becomes one or two pixels here.
"""

import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tilesat.model import Array
from tilesat.render.figure import Figure
from tilesat.render.palette import COLOURS, PAPER

#: Shapes are painted this many times too large, and shrunk, which smooths their edges.
_OVERSAMPLING = 3
#: A figure of up to this many points gets two pixels to a point, as a sharp screen has.
_SHARP_AREA = 1_000_000


def png_of(figure: Figure) -> bytes:
    """Return the content of a PNG file."""
    if figure.bitmaps:
        return encoded(_painted(figure, figure.scale))
    area_in_points = figure.width * figure.height * figure.scale**2
    scale = 2 * figure.scale if area_in_points <= _SHARP_AREA else figure.scale
    oversized = _painted(figure, scale * _OVERSAMPLING)
    return encoded(oversized.convert("RGB").reduce(_OVERSAMPLING))


def image_of(pixels: Array) -> Image.Image:
    """Return an array of indices into `COLOURS` as an image with that palette."""
    image = Image.fromarray(pixels)
    image.putpalette(bytes.fromhex("".join(colour[1:] for colour in COLOURS)))
    return image


def encoded(image: Image.Image) -> bytes:
    """Return an image as the content of a PNG file."""
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=4)
    return stream.getvalue()


def _painted(figure: Figure, scale: int) -> Image.Image:
    """Return the figure with ``scale`` pixels to a cell."""
    size = round(figure.height * scale), round(figure.width * scale)
    image = image_of(np.full(size, PAPER, np.uint8))
    for x, y, pixels in figure.bitmaps:
        image.paste(image_of(pixels), (x * scale, y * scale))
    pen = ImageDraw.Draw(image)
    for corners, paint, radius in figure.boxes:
        for left, top, right, bottom in (corners * scale).round().astype(int).tolist():
            # Pillow's boxes include their last row and column, hence one pixel less. The radius
            # loses a pixel too: that of a disc is half its side, and must fit the smaller box.
            box = left, top, max(left, right - 1), max(top, bottom - 1)
            pen.rounded_rectangle(box, max(0, int(radius * scale) - 1), fill=paint)
    for label in figure.labels:
        centre = label.x * scale, label.y * scale
        font = _font(max(1, round(label.size * scale)))
        pen.text(centre, label.text, fill=label.paint, font=font, anchor="mm")
    return image


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
