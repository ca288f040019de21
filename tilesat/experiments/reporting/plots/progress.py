"""How the longest runs got on: their bounds, their counts and their conflicts, against time."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from tilesat.errors import InputError
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.reporting.plots.canvas import (
    legend,
    note_omissions,
    panels,
    short_name,
    styles,
)
from tilesat.experiments.running.records import Record

#: Each row of panels: its label, and the quantities of a log that it shows.
_ROWS = {
    "bounds on the optimum": ("lower", "upper"),
    "log10 of the count so far": ("log10_count",),
    "conflicts": ("conflicts",),
}
_MOST_INSTANCES = 3
#: A panel has the runs of so many seeds at most.
_MOST_SEEDS = 10


def has_progress(board: Scoreboard) -> bool:
    """Say whether some run has logged its progress."""
    return any(run and run["progress"] for run in board.runs.flat)


def progress(board: Scoreboard, solvers: list[str]) -> Figure:
    """Draw a column of panels for each of the instances on which most time was spent."""
    seconds = np.array([[_logged_seconds(run) for run in row] for row in board.runs])
    spent = np.bincount(board.instances, seconds.sum(axis=0))
    if not spent.any():
        raise InputError(
            "no run has logged its progress, as those of over 0.1 s do if they have conflicts, "
            "counts or bounds"
        )
    longest = np.argsort(-spent, kind="stable")[: np.count_nonzero(spent)]
    columns = [np.flatnonzero(board.instances == each) for each in longest[:_MOST_INSTANCES]]
    runs = [run for tasks in columns for run in board.runs[:, tasks].flat if run]
    logged = {quantity for run in runs for quantity in run["progress"] or ()}
    rows = [label for label, quantities in _ROWS.items() if logged & set(quantities)] or [
        "conflicts"
    ]

    width = 3.8 + 2 * len(columns)
    figure, every_axes = panels(len(rows), len(columns), width=width, height=0.8 + 2.5 * len(rows))
    style_of = styles(solvers)
    for column, tasks in enumerate(columns):
        own_axes = every_axes[column :: len(columns)]
        for axes, label in zip(own_axes, rows, strict=True):
            for solver in solvers:
                for run in filter(None, board.runs[board.row(solver), tasks[:_MOST_SEEDS]]):
                    _draw_run(axes, run, _ROWS[label], style_of[solver])
            axes.set_ylabel(label if column == 0 else "")
            axes.set_xlim(0, 1.04 * seconds[:, tasks].max())
            if "lower" in _ROWS[label]:
                axes.yaxis.set_major_locator(MaxNLocator(nbins=6, integer=True))
        own_axes[0].set_title(
            short_name(board.tasks[tasks[0]]["instance"]), size=9, parse_math=False
        )
        own_axes[-1].set_xlabel("seconds")
    legend(figure, [(name, Line2D([], [], **own)) for name, own in style_of.items()], below=True)
    note_omissions(figure, len(columns), len(longest), "longest")
    return figure


def _logged_seconds(run: Record | None) -> float:
    return run["seconds"] if run and run["progress"] else 0.0


def _draw_run(axes: Axes, run: Record, quantities: tuple[str, ...], style: dict[str, Any]) -> None:
    """Draw a run's curves. One that has answered ends in its marker."""
    for quantity in quantities:
        points = list((run["progress"] or {}).get(quantity, ()))
        if not points:
            continue
        is_bound = quantity in ("lower", "upper")
        if is_bound:  # A bound holds until the next, and at an optimum the two meet.
            _, last = points[-1]
            points.append([run["seconds"], last if run["value"] is None else run["value"]])
        elif quantity == "conflicts":
            points.insert(0, [0, 0])
        seconds, values = zip(*points, strict=True)
        axes.plot(
            seconds,
            values,
            drawstyle="steps-post" if is_bound else "default",
            linestyle="--" if quantity == "upper" else "-",
            linewidth=1.2,
            markevery=[-1] if run["outcome"] == "answer" else [],
            **style,
        )
