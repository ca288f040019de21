"""The plots that set strategies side by side: the cactus, and the scatter of a pair."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from tilesat.experiments.analysis.scoreboard import VIRTUAL_BEST, Scoreboard
from tilesat.experiments.reporting.plots.answers import ANSWER_STYLES, kinds_of_answers
from tilesat.experiments.reporting.plots.canvas import (
    GREY,
    MOST_VECTOR_POINTS,
    cost_axis,
    legend,
    panels,
    short_name,
    spread_out,
    styles,
)
from tilesat.model import Array

#: A curve of a cactus plot has about so many markers at most.
_MOST_MARKERS = 60


def cactus(board: Scoreboard, solvers: list[str]) -> Figure:
    """Draw each strategy's costs in rising order: lower and further right is better."""
    figure, [axes] = panels(1, 1, width=8.5, height=4.2)
    n_tasks = len(board.tasks)
    marker_step = max(1, n_tasks // _MOST_MARKERS)

    def curve(name: str, costs: Array, style: dict[str, Any]) -> tuple[str, Line2D]:
        solved = np.sort(np.maximum(costs[np.isfinite(costs)], board.scale.resolution))
        marked = list(range(len(solved) - 1, -1, -marker_step))  # The last point has a marker.
        ranks = 1 + np.arange(len(solved))
        [line] = axes.plot(ranks, solved, markevery=marked, linewidth=1.2, **style)
        return f"{name} ({len(solved)})", line

    entries = []
    if len(solvers) > 1:
        dashed = {"color": GREY, "linestyle": "--", "zorder": 1}
        entries.append(curve(VIRTUAL_BEST, board.costs.min(axis=0), dashed))
    for solver, style in styles(solvers).items():
        entries.append(curve(solver, board.costs[board.row(solver)], style))
    legend(figure, entries)
    cost_axis(axes.yaxis, board, with_margin=False)
    axes.axhline(board.scale.limit, color=GREY, linewidth=0.8, linestyle=":")
    axes.set(xlim=(0, 1.02 * n_tasks), xlabel=f"solved, of {n_tasks}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def scatter(board: Scoreboard, first: str, second: str) -> Figure:
    """Draw one point a task, coloured by its answer. Above the diagonal, ``first`` is better."""
    figure, [axes] = panels(1, 1, width=6.0, height=4.6)
    margin = cost_axis(axes.xaxis, board)
    cost_axis(axes.yaxis, board)
    x = np.maximum(board.costs[board.row(first)], board.scale.resolution)
    y = np.maximum(board.costs[board.row(second)], board.scale.resolution)
    x_failed = np.isinf(x)
    y_failed = np.isinf(y)
    # The unsolved tasks of each margin, and those in the corner, are spread across its width.
    in_corner = x_failed & y_failed
    x[x_failed & ~y_failed] = margin.at(spread_out(x_failed & ~y_failed)[0])
    y[y_failed & ~x_failed] = margin.at(spread_out(y_failed & ~x_failed)[0])
    x[in_corner], y[in_corner] = margin.at(spread_out(in_corner))

    answers = kinds_of_answers(board)
    entries: list[tuple[str, Artist]] = []
    for answer, (colour, marker) in ANSWER_STYLES.items():
        has_answer = answers == answer
        if not has_answer.any():
            continue
        style: dict[str, Any] = {
            "color": colour,
            "markersize": 4.5,
            "markerfacecolor": "none",
            "linestyle": "none",
            "alpha": 0.8,
            "rasterized": len(x) > MOST_VECTOR_POINTS,
        }
        # An arrow points the way in which a run would have gone on.
        tasks_of_shape = {
            marker: ~x_failed & ~y_failed,
            ">": x_failed & ~y_failed,
            "^": ~x_failed & y_failed,
            "x": in_corner,
        }
        for shape, has_shape in tasks_of_shape.items():
            chosen = has_answer & has_shape
            if chosen.any():
                axes.plot(x[chosen], y[chosen], marker=shape, label=answer, **style)
        entries.append((f"{answer} ({has_answer.sum()})", Line2D([], [], marker=marker, **style)))
    if in_corner.any():
        cross = Line2D([], [], marker="x", color=GREY, markersize=4.5, linestyle="none")
        entries.append((f"both cut off ({in_corner.sum()})", cross))
    legend(figure, entries)

    diagonal = axes.get_xlim()[0], board.scale.limit
    axes.plot(diagonal, diagonal, color=GREY, linewidth=0.8, zorder=1)
    unit = short_name(board.scale.unit)
    axes.set_xlabel(f"{short_name(first)} ({unit})", parse_math=False)
    axes.set_ylabel(f"{short_name(second)} ({unit})", parse_math=False)
    return figure
