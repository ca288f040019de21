"""A phase transition: the share of tileable instances, and the cost, along a parameter."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from scipy import stats

from tilesat.errors import InputError, printable
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.reporting.plots.answers import kinds_of_answers
from tilesat.experiments.reporting.plots.canvas import (
    GREY,
    hide_y_labels,
    legend,
    note_omissions,
    panels,
    short_name,
    side_by_side,
    styles,
)
from tilesat.experiments.reporting.plots.medians import (
    Series,
    bins_of,
    draw_error_bars,
    draw_medians,
)
from tilesat.experiments.running.records import Record, number
from tilesat.model import Array

_MOST_FAMILIES = 4
#: Where sizes are overlaid, each of so many strategies gets a row of panels.
_MOST_STRATEGIES = 3

#: The tasks of one family by the size of their instances, which is 0 for any.
_BySize = dict[int, list[int]]
_Style = dict[str, Any]


def phase(board: Scoreboard, solvers: list[str], parameter: str | None) -> Figure:
    """Draw a column of panels for each family, with a curve for each size.

    The top panel has the share that is tileable. Below it is the cost: of each strategy in a panel
    of its own, or of all in one if there is only one size.
    """
    measure, _ = board.sizes(list(range(len(board.tasks))))
    parameter = parameter or next(iter(varying_parameters(board)), measure)
    families = _families(board, parameter)
    shown = list(families)[:_MOST_FAMILIES]
    sizes = sorted({size for family in shown for size in families[family]})
    overlays_sizes = len(sizes) > 1
    in_each_row = [[each] for each in solvers[:_MOST_STRATEGIES]] if overlays_sizes else [solvers]
    style_of = styles([_name(size) for size in sizes] if overlays_sizes else solvers)
    n_rows = 1 + len(in_each_row)
    figure, every_axes = panels(n_rows, len(shown), width=3.8 + 2 * len(shown), height=2.4 * n_rows)
    answers = kinds_of_answers(board)

    for column, family in enumerate(shown):
        top, *below = every_axes[column :: len(shown)]
        by_size = families[family]
        x_of = {size: _values(board, tasks, parameter) for size, tasks in by_size.items()}
        for place, (size, tasks) in enumerate(by_size.items()):
            style = style_of[_name(size)] if overlays_sizes else {"color": "black", "marker": "."}
            style = style | {"transform": side_by_side(top, place, len(by_size))}
            _draw_tileable_share(top, answers[tasks], board.instances[tasks], x_of[size], style)
        title = family if overlays_sizes or not sizes[0] else f"{family}, {_name(sizes[0])}"
        top.set_title(short_name(title), fontsize=10, parse_math=False)
        for axes, own_solvers in zip(below, in_each_row, strict=True):
            series = [
                Series(
                    solver, tasks, x_of[size], style_of[_name(size) if overlays_sizes else solver]
                )
                for size, tasks in by_size.items()
                for solver in own_solvers
            ]
            draw_medians(axes, board, series, "error bars")
            if overlays_sizes:
                axes.set_title(short_name(own_solvers[0]), fontsize=9, parse_math=False)
        top.sharex(below[-1])
        below[-1].set_xlabel(short_name(parameter), parse_math=False)
        for axes in top, *below[:-1]:
            axes.tick_params(labelbottom=False)
        for axes in (top, *below) if column > 0 else ():
            hide_y_labels(axes)

    entries: list[tuple[str, Artist]] = [
        (name, Line2D([], [], **style)) for name, style in style_of.items()
    ]
    if "open" in answers:
        entries.append(("open, and so perhaps tileable", Patch(color=GREY, alpha=0.2, linewidth=0)))
    legend(figure, entries, below=True)
    note_omissions(figure, len(shown), len(families))
    return figure


def _name(size: int) -> str:
    return f"size {size}" if size else "no size"


def _draw_tileable_share(
    axes: Axes, answers: Array, instances: Array, x: Array, style: _Style
) -> None:
    """Draw the share that is known to be tileable, and above it a band of those left open.

    The error bars are Wilson's 95% intervals, in which an instance counts once for all its seeds.
    """
    _, one_task_each = np.unique(instances, return_index=True)
    answers = answers[one_task_each]
    x = x[one_task_each]
    bins = bins_of(x)
    centres = np.array([np.median(x[in_bin]) for in_bin in bins])
    tallies = [(int(sum(answers[in_bin] == "tileable")), int(in_bin.sum())) for in_bin in bins]
    sure = [n_tileable / n for n_tileable, n in tallies]
    possible = [np.mean(answers[in_bin] != "untileable") for in_bin in bins]
    intervals = [stats.binomtest(*tally).proportion_ci(method="wilson") for tally in tallies]
    axes.fill_between(centres, sure, possible, color=style["color"], alpha=0.2, linewidth=0)
    axes.plot(centres, sure, linewidth=1.2, **style)
    low, high = np.array(intervals).T
    draw_error_bars(axes, centres, (low, high), style)
    axes.set(ylim=(-0.04, 1.04), ylabel="tileable")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def varying_parameters(board: Scoreboard) -> list[str]:
    """Return the parameters that take several values within some family."""
    values = defaultdict(set)
    for task in board.tasks:
        for name in task["parameters"] or {}:
            value = _parameter(task, name)
            if value is not None:
                values[name, task["family"]].add(value)
    return sorted({name for (name, _), seen in values.items() if len(seen) > 1})


def _families(board: Scoreboard, parameter: str) -> dict[str, _BySize]:
    """Return the tasks that have a parameter, by family and size.

    If the parameter varies at some sizes, those at which it is constant are left out.
    """
    parameter_is_size = parameter in ("size", "cells")
    groups: dict[tuple[str, int], list[int]] = defaultdict(list)
    for family, tasks in board.families().items():
        for column in tasks:
            task = board.tasks[column]
            if _parameter(task, parameter) is not None:
                groups[family, 0 if parameter_is_size else task["size"] or 0].append(column)
    if not groups:
        known = printable(", ".join(_parameter_names(board)))
        raise InputError(f"no run has the parameter {parameter!r}; they have {known}")
    varying = [group for group in groups if np.ptp(_values(board, groups[group], parameter)) > 0]
    families: dict[str, _BySize] = defaultdict(dict)
    for family, size in sorted(varying or groups):
        families[family][size] = groups[family, size]
    return families


def _parameter_names(board: Scoreboard) -> list[str]:
    names = {"cells"}
    for task in board.tasks:
        names.update(task["parameters"] or {})
        if task["size"] is not None:
            names.add("size")
    return sorted(names)


def _values(board: Scoreboard, tasks: list[int], parameter: str) -> Array:
    return np.array([_parameter(board.tasks[column], parameter) for column in tasks])


def _parameter(task: Record, name: str) -> float | None:
    """Return a task's size, cells or parameter of this name, if that is a number."""
    known = {"size": task["size"], "cells": task["cells"]}
    known.update(task["parameters"] or {})
    return number(known.get(name))
