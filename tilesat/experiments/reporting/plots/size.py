"""Cost against size, for each family."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tilesat.experiments.analysis.growth import Growth
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.reporting.plots.canvas import (
    hide_y_labels,
    legend,
    note_omissions,
    panels,
    short_name,
    styles,
)
from tilesat.experiments.reporting.plots.medians import Series, draw_medians
from tilesat.model import Array

_MOST_PANELS = 12


def size(board: Scoreboard, solvers: list[str], fits: list[Growth]) -> Figure:
    """Draw cost against size for each family, with the fitted growth as a dashed line."""
    families = board.families()
    shown = list(families)[:_MOST_PANELS]
    # Three panels a row, except that four panels make a square.
    columns = 2 if len(shown) == 4 else min(3, len(shown))
    rows = math.ceil(len(shown) / columns)
    figure, every_axes = panels(rows, columns, width=3.6 + 1.7 * columns, height=0.8 + 2.6 * rows)
    style_of = styles(solvers)
    for at, family in enumerate(shown):
        axes = every_axes[at]
        variable, sizes = board.sizes(families[family])
        series = [Series(solver, families[family], sizes, style_of[solver]) for solver in solvers]
        lines = draw_medians(axes, board, series, "quartiles")
        for fit in fits:
            if fit.family == family:
                _draw_fit(axes, fit, sizes, board.scale.limit, style_of[fit.solver]["color"])
        axes.set_title(short_name(family), fontsize=10, parse_math=False)
        axes.set_xlabel(variable)
        if at % columns > 0:
            hide_y_labels(axes)
    for spare in every_axes[len(shown) :]:
        spare.remove()
    legend(figure, zip(solvers, lines, strict=True), below=True)
    note_omissions(figure, len(shown), len(families))
    return figure


def _draw_fit(axes: Axes, fit: Growth, sizes: Array, limit: float, colour: str) -> None:
    """Draw a fitted growth across some sizes, as far as it stays within the limit."""
    x = np.linspace(sizes.min(), sizes.max(), 100)
    log_costs = fit.offset + fit.rate * x
    within = log_costs <= math.log2(limit)
    axes.plot(x[within], 2 ** log_costs[within], "--", color=colour, linewidth=0.8)
