"""Cost against a feature of the instances."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.reporting.plots.canvas import (
    MOST_VECTOR_POINTS,
    cost_axis,
    legend,
    panels,
    short_name,
    spread_out,
    styles,
)
from tilesat.experiments.reporting.plots.medians import bins_of
from tilesat.model import Array

#: A line of medians has a point for about so many tasks, and at most `_MOST_MEDIANS` points.
_TASKS_A_MEDIAN = 12
_MOST_MEDIANS = 10


def feature(board: Scoreboard, solvers: list[str], name: str, values: Array) -> Figure:
    """Draw a point for each run, and each strategy's medians. ``values`` has one for each instance.

    In the margin, each strategy has a lane of its own for the runs that were cut off.
    """
    figure, [axes] = panels(1, 1, width=8.5, height=4.6)
    margin = cost_axis(axes.yaxis, board)
    has_value = ~np.isnan(values[board.instances])
    x = values[board.instances][has_value]
    bins = bins_of(x, most=max(2, min(_MOST_MEDIANS, len(x) // _TASKS_A_MEDIAN)))
    centres = np.array([np.median(x[in_bin]) for in_bin in bins])
    points: dict[str, Any] = {
        "linestyle": "none",
        "alpha": 0.45,
        "markersize": 3.5,
        "rasterized": len(x) * len(solvers) > MOST_VECTOR_POINTS,
    }
    entries = []
    for lane, (solver, style) in enumerate(styles(solvers).items()):
        costs = np.maximum(board.costs[board.row(solver), has_value], board.scale.resolution)
        is_solved = np.isfinite(costs)
        is_cut_off = np.isfinite(board.reached[board.row(solver), has_value])
        across_lane, _ = spread_out(is_cut_off)
        in_margin = margin.at((lane + across_lane) / len(solvers))
        axes.plot(x[is_solved], costs[is_solved], **style | points)
        arrows: dict[str, Any] = style | points | {"marker": "^"}
        axes.plot(x[is_cut_off], in_margin, **arrows)

        medians = np.array([_median(costs[in_bin & (is_solved | is_cut_off)]) for in_bin in bins])
        axes.plot(centres, medians, color=style["color"], linewidth=1.8)
        entries.append((solver, Line2D([], [], **style)))
    axes.set_xlabel(short_name(name), parse_math=False)
    legend(figure, entries)
    return figure


def _median(costs: Array) -> float:
    """Return the median, or NaN if it falls on a run that was cut off."""
    median = float(np.median(costs)) if len(costs) else np.nan
    return median if np.isfinite(median) else np.nan
