"""Tile, count and benchmark polyomino problems.

>>> import tilesat
>>> tilesat.count("9x9", "I3").count
37160

``__init__.pyi`` lists the public interface, and ``__all__`` is made from it. Each name is imported
on first use, so that the command starts quickly.
"""

import lazy_loader

from tilesat.notebook import Drawable as _Drawable

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _svg(thing: _Drawable) -> str | None:
    from tilesat.render import notebook_svg

    return notebook_svg(thing)  # type: ignore[arg-type]


_Drawable.painter = _svg
