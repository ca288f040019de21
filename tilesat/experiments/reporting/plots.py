"""The plots of a solver paper: cactus, pairwise scatter, scaling, and phase transition."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tilesat.errors import InputError, printable
from tilesat.experiments.analysis.growth import Growth
from tilesat.experiments.analysis.scoreboard import VIRTUAL_BEST, Scoreboard
from tilesat.experiments.reporting.canvas import GREY, cost_axis, legend, panels, short_name, styles
from tilesat.experiments.running.records import Record, number
from tilesat.model import Array, Optimize

#: Past this many points a scatter plot is rasterised, which keeps the file small.
_MOST_VECTOR_POINTS = 3000
#: A curve of a cactus plot has about so many markers at most.
_MOST_MARKERS = 60
#: A plot has so many panels at most.
_MOST_PANELS = 12
#: Medians are taken over so many bins of the x axis at most.
_MOST_BINS = 24
#: With no more bins than this, each has a tick of its own.
_MOST_TICKED_BINS = 6
#: The colour and the marker of a task with each answer.
_ANSWER_STYLES = {
    "tileable": ("#0072b2", "o"),
    "untileable": ("#d55e00", "s"),
    "optimised": ("#009e73", "P"),
    "open": (GREY, "D"),
}

#: A family, and the size of its instances or 0 for any: one column of a phase plot.
_Group = tuple[str, int]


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
    # An unsolved task has an infinite cost, which this moves into the margin.
    x = np.minimum(x, margin)
    y = np.minimum(y, margin)

    answers = _answers(board)
    entries = []
    for answer, (colour, marker) in _ANSWER_STYLES.items():
        has_answer = answers == answer
        if not has_answer.any():
            continue
        style: dict[str, Any] = {
            "color": colour,
            "markersize": 4.5,
            "markerfacecolor": "none",
            "linestyle": "none",
            "alpha": 0.8,
            "rasterized": len(x) > _MOST_VECTOR_POINTS,
        }
        # An arrow points the way in which a run would have gone on.
        tasks_of_shape = {
            marker: ~x_failed & ~y_failed,
            ">": x_failed & ~y_failed,
            "^": ~x_failed & y_failed,
            "x": x_failed & y_failed,
        }
        for shape, has_shape in tasks_of_shape.items():
            chosen = has_answer & has_shape
            if chosen.any():
                axes.plot(x[chosen], y[chosen], marker=shape, label=answer, **style)
        entries.append((f"{answer} ({has_answer.sum()})", Line2D([], [], marker=marker, **style)))
    legend(figure, entries)

    diagonal = axes.get_xlim()[0], board.scale.limit
    axes.plot(diagonal, diagonal, color=GREY, linewidth=0.8, zorder=1)
    unit = short_name(board.scale.unit)
    axes.set_xlabel(f"{short_name(first)} ({unit})", parse_math=False)
    axes.set_ylabel(f"{short_name(second)} ({unit})", parse_math=False)
    return figure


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
        lines = _draw_medians(axes, board, solvers, families[family], sizes)
        for fit in fits:
            if fit.family == family:
                _draw_fit(axes, fit, sizes, board.scale.limit, style_of[fit.solver]["color"])
        axes.set_title(short_name(family), fontsize=10, parse_math=False)
        axes.set_xlabel(variable)
        if at % columns > 0:
            _hide_y_labels(axes)
    for spare in every_axes[len(shown) :]:
        spare.remove()
    legend(figure, zip(solvers, lines, strict=True), below=True)
    _note_omissions(figure, len(shown), len(families))
    return figure


def phase(board: Scoreboard, solvers: list[str], parameter: str | None) -> Figure:
    """Draw a phase transition along a parameter, in a column of panels for each family and size.

    The upper panel has the share of tasks that are tileable, and the lower panel has the cost.
    """
    if not parameter:
        varying = varying_parameters(board)
        parameter = varying[0] if varying else "size"
    groups = _phase_groups(board, parameter)
    shown = sorted(groups)[: _MOST_PANELS // 2]
    answers = _answers(board)
    figure, every_axes = panels(2, len(shown), width=3.6 + 1.7 * len(shown), height=4.8)
    for column, (family, side) in enumerate(shown):
        above = every_axes[column]
        below = every_axes[column + len(shown)]
        tasks = groups[family, side]
        values = np.array(_values(board, tasks, parameter))
        open_band = _draw_tileable_share(above, answers[tasks], values)
        title = f"{family}, size {side}" if side else family
        above.set_title(short_name(title), fontsize=10, parse_math=False)
        lines = _draw_medians(below, board, solvers, tasks, values)
        below.set_xlabel(short_name(parameter), parse_math=False)
        if column > 0:
            _hide_y_labels(above)
            _hide_y_labels(below)
        above.sharex(below)
    entries: list[tuple[str, Artist]] = list(zip(solvers, lines, strict=True))
    if "open" in answers:
        entries.append(("open", open_band))
    legend(figure, entries, below=True)
    _note_omissions(figure, len(shown), len(groups))
    return figure


def varying_parameters(board: Scoreboard) -> list[str]:
    """Return the parameters that take several values within some family."""
    values = defaultdict(set)
    for task in board.tasks:
        for name in task["parameters"] or {}:
            value = _parameter(task, name)
            if value is not None:
                values[name, task["family"]].add(value)
    return sorted({name for (name, _), seen in values.items() if len(seen) > 1})


def _phase_groups(board: Scoreboard, parameter: str) -> dict[_Group, list[int]]:
    """Return the tasks that have a parameter, by family and size.

    If the parameter varies within some groups, the groups in which it is constant are left out.
    """
    parameter_is_size = parameter in ("size", "cells")
    groups: dict[_Group, list[int]] = defaultdict(list)
    for family, tasks in board.families().items():
        for column in tasks:
            task = board.tasks[column]
            if _parameter(task, parameter) is not None:
                side = 0 if parameter_is_size else task["size"] or 0
                groups[family, side].append(column)
    if not groups:
        known = printable(", ".join(_parameter_names(board)))
        raise InputError(f"no run has the parameter {parameter!r}; they have {known}")
    varying = {}
    for group, tasks in groups.items():
        if len(set(_values(board, tasks, parameter))) > 1:
            varying[group] = tasks
    return varying or groups


def _parameter_names(board: Scoreboard) -> list[str]:
    names = {"cells"}
    for task in board.tasks:
        names.update(task["parameters"] or {})
        if task["size"] is not None:
            names.add("size")
    return sorted(names)


def _values(board: Scoreboard, tasks: list[int], parameter: str) -> list[float | None]:
    return [_parameter(board.tasks[column], parameter) for column in tasks]


def _parameter(task: Record, name: str) -> float | None:
    """Return a task's size, cells or parameter of this name, if that is a number."""
    known = {"size": task["size"], "cells": task["cells"]}
    known.update(task["parameters"] or {})
    return number(known.get(name))


def _answers(board: Scoreboard) -> Array:
    """Return for each task one of the kinds of answer in `_ANSWER_STYLES`."""
    return np.array(list(map(_kind_of_answer, board.tasks, board.answers)))


def _kind_of_answer(task: Record, answer: str) -> str:
    if answer in _ANSWER_STYLES:
        return answer
    # What is left is a count above zero, or an optimum. A best packing with gaps shows no tiling.
    may_have_gaps = task["goal"] is not None and Optimize(task["goal"]).allows_gaps
    return "optimised" if may_have_gaps else "tileable"


def _draw_fit(axes: Axes, fit: Growth, sizes: Array, limit: float, colour: str) -> None:
    """Draw a fitted growth across some sizes, as far as it stays within the limit."""
    x = np.linspace(sizes.min(), sizes.max(), 100)
    log_costs = fit.offset + fit.rate * x
    within = log_costs <= math.log2(limit)
    axes.plot(x[within], 2 ** log_costs[within], "--", color=colour, linewidth=0.8)


def _draw_tileable_share(axes: Axes, answers: Array, x: Array) -> Artist:
    """Draw the share that is known to be tileable. Return the band above it, of those left open."""
    bins = _bins(x)
    centres = [np.median(x[in_bin]) for in_bin in bins]
    sure = [np.mean(answers[in_bin] == "tileable") for in_bin in bins]
    possible = [np.mean(answers[in_bin] != "untileable") for in_bin in bins]
    band = axes.fill_between(centres, sure, possible, color=GREY, alpha=0.3, linewidth=0)
    axes.plot(centres, sure, color="black", marker="o", markersize=3, linewidth=1.2)
    axes.set(ylim=(-0.04, 1.04), ylabel="tileable")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(labelbottom=False)
    return band


def _draw_medians(
    axes: Axes, board: Scoreboard, solvers: list[str], tasks: list[int], x: Array
) -> list[Line2D]:
    """Draw each strategy's median, with a band between the quartiles. Return the lines.

    ``x`` has each task's position on the horizontal axis. A run that was cut off counts as dearer
    than every answer. Where the median falls on such a run, an arrow in the margin stands for it,
    and no line leads there.
    """
    margin = cost_axis(axes.yaxis, board)
    bins = _bins(x)
    centres = np.array([np.median(x[in_bin]) for in_bin in bins])
    lines = []
    for solver, style in styles(solvers).items():
        costs = board.costs[board.row(solver), tasks]
        reached = board.reached[board.row(solver), tasks]
        ran = np.isfinite(costs) | np.isfinite(reached)
        quartiles = np.array([_quartiles(costs[in_bin & ran]) for in_bin in bins])
        low, median, high = np.maximum(quartiles.T, board.scale.resolution)
        low = np.minimum(low, margin)
        high = np.minimum(high, margin)
        if len(bins) > 1:
            axes.fill_between(centres, low, high, color=style["color"], alpha=0.12, linewidth=0)
        else:
            axes.vlines(centres, low, high, color=style["color"], alpha=0.4)
        is_cut_off = np.isinf(median)
        lines += axes.plot(centres, np.where(is_cut_off, np.nan, median), linewidth=1.2, **style)
        arrows: dict[str, Any] = style | {"marker": "^", "linestyle": "none"}
        axes.plot(centres[is_cut_off], np.full(is_cut_off.sum(), margin), **arrows)
    are_whole = bool((x % 1 == 0).all())
    axes.xaxis.set_major_locator(MaxNLocator(nbins=5, integer=are_whole, min_n_ticks=1))
    if len(bins) <= _MOST_TICKED_BINS:
        axes.set_xticks(centres, [f"{centre:g}" for centre in centres])
    return lines


def _quartiles(costs: Array) -> Array:
    if not len(costs):
        return np.full(3, np.nan)
    # Interpolating with infinity can give NaN, so a huge cost stands in for it. Real costs are
    # below 1e100, so a quartile above 1e150 owes something to the stand-in, and is infinite.
    found = np.quantile(np.minimum(costs, 1e200), [0.25, 0.5, 0.75])
    return np.where(found > 1e150, np.inf, found)


def _bins(x: Array) -> list[Array]:
    """Return a mask over ``x`` for each bin. A bin is one value, or a range if values are many."""
    values, rank = np.unique(x, return_inverse=True)
    n_bins = min(_MOST_BINS, len(values))
    bin_of = rank * n_bins // len(values)
    return [bin_of == each for each in range(n_bins)]


def _hide_y_labels(axes: Axes) -> None:
    """Leave the y axis, which a row of panels shares, to the first of them."""
    axes.set_ylabel("")
    axes.tick_params(labelleft=False)


def _note_omissions(figure: Figure, shown: int, total: int) -> None:
    if shown < total:
        figure.suptitle(f"the first {shown} of {total:,}", fontsize=9)
