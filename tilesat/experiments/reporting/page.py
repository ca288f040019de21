"""A report as one web page, with its plots, style and script inside."""

from typing import get_args

import jinja2
from markupsafe import Markup

from tilesat.errors import printable
from tilesat.experiments.analysis.findings import Findings
from tilesat.experiments.reporting import report_tables
from tilesat.experiments.reporting.mathematics import Mathematics
from tilesat.experiments.reporting.plots.canvas import rendered, with_mathematics
from tilesat.experiments.reporting.plots.distributions import has_seeds
from tilesat.experiments.reporting.plots.phase import varying_parameters
from tilesat.experiments.reporting.plots.progress import has_progress
from tilesat.experiments.reporting.presenting import Plot, TableName, figure_of, layout_of
from tilesat.tables import shown

#: The page cuts a table at about this many cells, so that a browser shows and sorts it quickly.
_MOST_CELLS = 20_000
#: The page has at most so many scatter plots, and as many phase plots.
_MOST_PLOTS = 6
#: It plots so many of the best predictors.
_MOST_FEATURES = 2


def page(findings: Findings, mathematics: Mathematics) -> str:
    """Return the page. The template escapes all but the plots, which matplotlib has escaped."""

    def svg(plot: Plot) -> Markup:
        figure = with_mathematics(figure_of(findings, plot), mathematics)
        document = rendered(figure, "svg").decode()
        return Markup(document[document.index("<svg") :])  # An element has no XML prologue.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tilesat.experiments.reporting", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(shown=shown, svg=svg)
    left_out = ["runs"] if findings.selector else ["runs", "selector"]
    tables = {
        name: layout_of(findings, name).for_screens()
        for name in get_args(TableName)
        if name not in left_out
    }
    return environment.get_template("page.html").render(
        report=findings,
        unit=printable(findings.board.scale.unit),
        tables=tables | {"machines": report_tables.machines(findings.runs)},
        plots=_plots(findings),
        most_cells=_MOST_CELLS,
    )


def _plots(findings: Findings) -> dict[str, list[Plot]]:
    """Return the plots of each kind that have something to show."""
    board = findings.board
    best, *rivals = findings.solvers
    parameters = varying_parameters(board)
    plotted_already = {"size", "cells", *parameters}
    features = [each.feature for each in findings.predictors if each.feature not in plotted_already]
    return {
        "cactus": [Plot("cactus")],
        "scatter": [Plot("scatter", pair=(best, rival)) for rival in rivals[:_MOST_PLOTS]],
        "size": [Plot("size")],
        "phase": [Plot("phase", parameter=name) for name in parameters[:_MOST_PLOTS]],
        "feature": [Plot("feature", feature=name) for name in features[:_MOST_FEATURES]],
        "ecdf": [Plot("ecdf")] if has_seeds(board) else [],
        "progress": [Plot("progress")] if has_progress(board) else [],
    }
