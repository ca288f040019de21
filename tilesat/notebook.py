"""Lets Jupyter draw boards and results, whose classes know nothing of pictures."""

from collections.abc import Callable
from typing import Any, ClassVar


class Drawable:
    """Shows itself as a picture in a notebook."""

    #: Returns the SVG of an object, if it has one. The package sets it when it is imported.
    painter: ClassVar[Callable[[Any], str | None]]

    def _repr_svg_(self) -> str | None:
        return Drawable.painter(self)
