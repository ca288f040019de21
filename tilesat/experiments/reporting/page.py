"""A report as one web page, with its plots, style and script inside."""

from typing import Any

import jinja2
from markupsafe import Markup
from matplotlib.figure import Figure

from tilesat.experiments.reporting.canvas import rendered
from tilesat.tables import shown

#: The page cuts a table at about this many cells, so that a browser shows and sorts it quickly.
_MOST_CELLS = 20_000


def page(**content: Any) -> str:
    """Return the page. The template escapes all but the plots, which matplotlib has escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tilesat.experiments.reporting", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(shown=shown, svg=_svg)
    return environment.get_template("page.html").render(content, most_cells=_MOST_CELLS)


def _svg(figure: Figure) -> Markup:
    """Return a figure as an inline element, without the XML prologue of an SVG file."""
    document = rendered(figure, "svg").decode()
    return Markup(document[document.index("<svg") :])
