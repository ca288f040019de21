"""Lets Jupyter draw boards and results, whose classes know nothing of pictures."""

from collections.abc import Callable
from typing import Any, ClassVar


class Drawable:
    """Shows itself as a picture in a notebook."""

    #: Returns an object's SVG, or ``None``. `tilesat/__init__.py` sets this function, since the
    #: layers forbid an import of `render` from here.
    painter: ClassVar[Callable[[Any], str | None]]

    def _repr_svg_(self) -> str | None:
        return Drawable.painter(self)
