"""Run-time distributions: the chance that a run has answered by each cost.

A run that was cut off is *censored*: it says only that its cost is greater. Kaplan and Meier's
estimate uses just that, so a run that met another limit early does not pass for a slow one.
"""

import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from scipy import stats

from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.reporting.plots.canvas import (
    GREY,
    cost_axis,
    hide_y_labels,
    legend,
    note_omissions,
    panels,
    short_name,
    styles,
)
from tilesat.model import Array

_MOST_PANELS = 6


def has_seeds(board: Scoreboard) -> bool:
    """Say whether instances were run with several seeds."""
    return len({task["seed"] for task in board.tasks}) > 1


def ecdf(board: Scoreboard, solvers: list[str]) -> Figure:
    """Draw the distribution over the seeds of each of the hardest instances, or over all tasks."""
    if has_seeds(board):
        shown = _hardest_instances(board)[:_MOST_PANELS]
        tasks_of_panels = [np.flatnonzero(board.instances == instance) for instance in shown]
        titles = [board.tasks[tasks[0]]["instance"] for tasks in tasks_of_panels]
    else:
        tasks_of_panels = [np.arange(len(board.tasks))]
        titles = [""]
    columns = 2 if len(titles) == 4 else min(3, len(titles))
    rows = math.ceil(len(titles) / columns)
    figure, every_axes = panels(rows, columns, width=4.2 + 1.7 * columns, height=1.2 + 2.3 * rows)
    style_of = styles(solvers)
    for at, tasks in enumerate(tasks_of_panels):
        axes = every_axes[at]
        margin = cost_axis(axes.xaxis, board)
        for place, solver in enumerate(solvers):
            lane = margin.at((place + 0.5) / len(solvers))
            _draw_distribution(axes, board, solver, tasks, style_of[solver]["color"], lane)
        axes.set(ylim=(-0.04, 1.04), ylabel="answered")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_title(short_name(titles[at]), fontsize=9, parse_math=False)
        if at % columns > 0:
            hide_y_labels(axes)
    for spare in every_axes[len(titles) :]:
        spare.remove()
    entries: list[tuple[str, Artist]] = [
        (solver, Line2D([], [], color=style["color"])) for solver, style in style_of.items()
    ]
    if np.isfinite(board.reached).any():
        entries.append(("cut off", Line2D([], [], color=GREY, marker="|", linestyle="none")))
    legend(figure, entries, below=True)
    if has_seeds(board):
        note_omissions(figure, len(titles), board.n_instances, "hardest")
    return figure


def _hardest_instances(board: Scoreboard) -> list[int]:
    """Return the instances by falling cost. Those without any answer show least, so go last."""
    mean_cost = board.means_by_instance(board.charged).mean(axis=0)
    is_open = board.means_by_instance(np.isfinite(board.costs)).sum(axis=0) == 0
    order: list[int] = np.lexsort((-mean_cost, is_open)).tolist()
    return order


def _draw_distribution(
    axes: Axes,
    board: Scoreboard,
    solver: str,
    tasks: Array,
    colour: str,
    lane: float,
) -> None:
    """Draw one curve, with a tick where runs were cut off. A run that failed never answers.

    The tick for the runs that reached the limit is in the margin, at ``lane``.
    """
    costs = np.maximum(board.costs[board.row(solver), tasks], board.scale.resolution)
    reached = np.maximum(board.reached[board.row(solver), tasks], board.scale.resolution)
    answered = costs[np.isfinite(costs)]
    cut_off = reached[np.isfinite(reached)]
    failed = np.full(len(tasks) - len(answered) - len(cut_off), board.scale.limit)
    censored = np.concatenate([cut_off, failed])
    distribution = stats.ecdf(stats.CensoredData(answered, right=censored)).cdf
    left_edge, _ = axes.get_xlim()
    x = [left_edge, *distribution.quantiles]
    axes.step(x, [0, *distribution.probabilities], where="post", color=colour, lw=1.3)
    ticks = np.unique(cut_off)
    places = np.where(ticks < board.scale.limit, ticks, lane)
    axes.plot(places, distribution.evaluate(ticks), marker="|", linestyle="none", color=colour)
