"""Medians of cost along an axis, where some runs are known only to have been cut off."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from scipy import stats

from tilesat.experiments.analysis.inference import LEVEL
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.reporting.plots.canvas import cost_axis, side_by_side
from tilesat.model import Array

#: Medians are taken over so many bins of the x axis at most.
_MOST_BINS = 24
#: With no more values than this, each has a tick of its own.
_MOST_TICKS = 6


class Series(NamedTuple):
    """A strategy's runs on some ``tasks``, which lie at ``x``, and how to draw them."""

    solver: str
    tasks: list[int]
    x: Array
    style: dict[str, Any]


def draw_medians(
    axes: Axes,
    board: Scoreboard,
    all_series: Sequence[Series],
    spread: Literal["quartiles", "error bars"],
) -> list[Line2D]:
    """Draw the medians of each series, with their ``spread``. Return the lines.

    A run that was cut off counts as dearer than every answer. Where the median falls on such a run,
    an arrow in the margin stands for it, and no line leads there.
    """
    margin = cost_axis(axes.yaxis, board).middle
    lines = []
    for place, (solver, tasks, x, style) in enumerate(all_series):
        costs = board.costs[board.row(solver), tasks]
        ran = np.isfinite(costs) | np.isfinite(board.reached[board.row(solver), tasks])
        bins = bins_of(x)
        centres = np.array([np.median(x[in_bin]) for in_bin in bins])
        summary = _quartiles if spread == "quartiles" else _median_with_interval
        summaries = np.array([summary(costs[in_bin & ran]) for in_bin in bins])
        low, median, high = np.maximum(summaries.T, board.scale.resolution)
        low = np.minimum(low, margin)
        high = np.minimum(high, margin)
        aside = side_by_side(axes, place, len(all_series))
        is_cut_off = np.isinf(median)
        measured = np.where(is_cut_off, np.nan, median)
        moved: dict[str, Any] = {"transform": aside} if spread == "error bars" else {}
        lines += axes.plot(centres, measured, linewidth=1.2, **style | moved)
        arrows: dict[str, Any] = style | {"marker": "^", "linestyle": "none", "transform": aside}
        axes.plot(centres[is_cut_off], np.full(is_cut_off.sum(), margin), **arrows)
        if spread == "quartiles" and len(bins) > 1:
            axes.fill_between(centres, low, high, color=style["color"], alpha=0.12, linewidth=0)
        else:
            draw_error_bars(axes, centres, (low, high), style | moved)
    mark_x_axis(axes, np.concatenate([series.x for series in all_series]))
    return lines


def draw_error_bars(axes: Axes, x: Array, ends: tuple[Array, Array], style: dict[str, Any]) -> None:
    """Draw a bar with caps from each low end to its high end, as part of a line of some style."""
    low, high = ends
    like_line = {key: style[key] for key in ("color", "transform") if key in style}
    axes.vlines(x, low, high, linewidth=0.8, alpha=0.7, **like_line)
    axes.scatter([*x, *x], [*low, *high], s=16, marker="_", linewidths=0.8, alpha=0.7, **like_line)


def mark_x_axis(axes: Axes, x: Array) -> None:
    """Make the axis span some values, and tick each of them if they are few."""
    values = np.unique(x)
    are_whole = bool((values % 1 == 0).all())
    axes.xaxis.set_major_locator(MaxNLocator(nbins=5, integer=are_whole, min_n_ticks=1))
    if len(values) <= _MOST_TICKS:
        axes.set_xticks(values, [f"{value:g}" for value in values])
    room = 0.1 * (np.ptp(values) or abs(values[0]) or 1)  # For markers that are moved aside.
    axes.set_xlim(values[0] - room, values[-1] + room)


def _quartiles(costs: Array) -> Array:
    if not len(costs):
        return np.full(3, np.nan)
    # Interpolating with infinity can give NaN, so a huge cost stands in for it. Real costs are
    # below 1e100, so a quartile above 1e150 owes something to the stand-in, and is infinite.
    found = np.quantile(np.minimum(costs, 1e200), [0.25, 0.5, 0.75])
    return np.where(found > 1e150, np.inf, found)


def _median_with_interval(costs: Array) -> Array:
    """Return the median between the ends of its 95% interval, or of the range if costs are few.

    The number of costs below the true median is binomial, which tells which ones enclose it.
    """
    if not len(costs):
        return np.full(3, np.nan)
    rising = np.sort(costs)
    n_outside = max(0, int(stats.binom.ppf(LEVEL / 2, len(costs), 0.5)) - 1)
    _, median, _ = _quartiles(costs)
    return np.array([rising[n_outside], median, rising[-1 - n_outside]])


def bins_of(x: Array, most: int = _MOST_BINS) -> list[Array]:
    """Return a mask over ``x`` for each bin. A bin is one value, or a range if values are many."""
    values, rank = np.unique(x, return_inverse=True)
    n_bins = min(most, len(values))
    bin_of = rank * n_bins // len(values)
    return [bin_of == each for each in range(n_bins)]
