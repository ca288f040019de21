"""The plots of a solver paper: cactus, pairwise scatter, scaling, and phase transition."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tilesat.errors import InputError, printable
from tilesat.experiments.analysis.growth import Growth
from tilesat.experiments.analysis.scores import VIRTUAL_BEST, Scoreboard
from tilesat.experiments.reporting.canvas import GREY, cost_axis, legend, panels, short, styles
from tilesat.experiments.running.records import Record, number
from tilesat.model import Array

#: Past this many points a plot holds them as a picture, which keeps the file small.
_MOST_VECTOR_POINTS = 3000
#: A plot shows so many families at most, and medians at so many places.
_MOST_PANELS, _MOST_PLACES = 12, 24
_KINDS = {"tileable": ("#0072b2", "o"), "untileable": ("#d55e00", "s"), "open": (GREY, "D")}
#: An arrow points the way in which a run would have gone on.
_ARROWS = {(True, False): ">", (False, True): "^", (True, True): "x"}


def cactus(board: Scoreboard, solvers: list[str]) -> Figure:
    """Draw each strategy's costs in rising order: lower and further right is better."""
    figure, [axes] = panels(1, 1, 8.5, 4.2)
    curves = [
        (s, board.costs[board.row(s)], look) for s, look in zip(solvers, styles(), strict=False)
    ]
    if len(curves) > 1:
        best = {"color": GREY, "linestyle": "--", "zorder": 1}
        curves.insert(0, (VIRTUAL_BEST, board.costs.min(axis=0), best))
    for _, costs, look in curves:
        solved = np.sort(np.maximum(costs[np.isfinite(costs)], board.least))
        marked = list(range(len(solved)))[:: -max(1, len(board.tasks) // 60)]
        axes.plot(1 + np.arange(len(solved)), solved, markevery=marked, linewidth=1.2, **look)
    names = (f"{name} ({np.isfinite(costs).sum()})" for name, costs, _ in curves)
    legend(figure, zip(names, axes.lines, strict=True))
    cost_axis(axes.yaxis, board, margin=False)
    axes.axhline(board.limit, color=GREY, linewidth=0.8, linestyle=":")
    axes.set(xlim=(0, 1.02 * len(board.tasks)), xlabel=f"solved, of {len(board.tasks)}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def scatter(board: Scoreboard, first: str, second: str) -> Figure:
    """Draw one point a task, coloured by its answer. Above the diagonal, ``first`` is better."""
    figure, [axes] = panels(1, 1, 6.0, 4.6)
    margin, _ = cost_axis(axes.xaxis, board), cost_axis(axes.yaxis, board)
    x, y = np.maximum(board.costs[[board.row(first), board.row(second)]], board.least)
    kinds, entries = _kinds(board), []
    many = {"linestyle": "none", "alpha": 0.8, "rasterized": len(x) > _MOST_VECTOR_POINTS}
    for kind, (colour, marker) in _KINDS.items():
        look: dict[str, Any] = {
            "color": colour,
            "markersize": 4.5,
            "markerfacecolor": "none",
            **many,
        }
        for (beyond_x, beyond_y), shape in {(False, False): marker, **_ARROWS}.items():
            own = (kinds == kind) & (np.isinf(x) == beyond_x) & (np.isinf(y) == beyond_y)
            if own.any():
                axes.plot(*np.minimum([x[own], y[own]], margin), marker=shape, label=kind, **look)
        if n := np.count_nonzero(kinds == kind):
            entries.append((f"{kind} ({n})", Line2D([], [], marker=marker, **look)))
    legend(figure, entries)
    diagonal = axes.get_xlim()[0], board.limit
    axes.plot(diagonal, diagonal, color=GREY, linewidth=0.8, zorder=1)
    axes.set_xlabel(f"{short(first)} ({short(board.unit)})", parse_math=False)
    axes.set_ylabel(f"{short(second)} ({short(board.unit)})", parse_math=False)
    return figure


def size(board: Scoreboard, solvers: list[str], fits: list[Growth]) -> Figure:
    """Draw cost against size for each family, with the fitted growth as a dashed line."""
    families = dict(list(board.families().items())[:_MOST_PANELS])
    columns = 2 if len(families) == 4 else min(3, len(families))
    rows = math.ceil(len(families) / columns)
    figure, every = panels(rows, columns, 3.6 + 1.7 * columns, 0.8 + 2.6 * rows)
    colours = {solver: look["color"] for solver, look in zip(solvers, styles(), strict=False)}
    for at, (axes, (family, tasks)) in enumerate(zip(every, families.items(), strict=False)):
        variable, sizes = board.sizes(tasks)
        lines = _medians(axes, board, solvers, tasks, sizes)
        for fit in (fit for fit in fits if fit.family == family):
            x = np.linspace(sizes.min(), sizes.max(), 100)
            x = x[fit.offset + fit.rate * x <= math.log2(board.limit)]
            axes.plot(x, 2 ** (fit.offset + fit.rate * x), "--", color=colours[fit.solver], lw=0.8)
        axes.set_title(short(family), fontsize=10, parse_math=False)
        axes.set_xlabel(variable)
        _unlabel(axes, at % columns)
    for axes in every[len(families) :]:
        axes.remove()
    legend(figure, zip(solvers, lines, strict=True), below=True)
    return _owning_up(figure, len(families), len(board.families()))


def varying(board: Scoreboard) -> list[str]:
    """Return the parameters that take several values within some family."""
    values = defaultdict(set)
    for task in board.tasks:
        for name in task["parameters"] or ():
            values[name, task["family"]].add(_parameter(task, name))
    return sorted({name for (name, _), seen in values.items() if len(seen - {None}) > 1})


def phase(board: Scoreboard, solvers: list[str], parameter: str | None) -> Figure:
    """Draw the share that is tileable, and the cost, along a parameter: a column for each size."""
    name = parameter or next(iter(varying(board)), "size")
    groups = defaultdict(list)
    for family, tasks in board.families().items():
        for t in (t for t in tasks if _parameter(board.tasks[t], name) is not None):
            groups[family, 0 if name in ("size", "cells") else board.tasks[t]["size"] or 0].append(
                t
            )
    if not groups:
        known = {key for task in board.tasks for key in task["parameters"] or ()} | {"cells"}
        known |= {"size" for task in board.tasks if task["size"] is not None}
        others = printable(", ".join(sorted(known)))
        raise InputError(f"no run has the parameter {name!r}; they have {others}")
    along = {
        key: own
        for key, own in groups.items()
        if len({_parameter(board.tasks[t], name) for t in own}) > 1
    } or groups
    shown, kinds = sorted(along.items())[: _MOST_PANELS // 2], _kinds(board)
    figure, every = panels(2, len(shown), 3.6 + 1.7 * len(shown), 4.8)
    for at, ((family, side), tasks) in enumerate(shown):
        above, below = every[at], every[at + len(shown)]
        values = np.array([_parameter(board.tasks[t], name) for t in tasks])
        places = _places(values)
        x = [np.median(values[own]) for own in places]
        sure = [np.mean(kinds[tasks][own] == "tileable") for own in places]
        possible = [np.mean(kinds[tasks][own] != "untileable") for own in places]
        band = above.fill_between(x, sure, possible, color=GREY, alpha=0.3, linewidth=0)
        above.plot(x, sure, color="black", marker="o", markersize=3, linewidth=1.2)
        above.set_title(
            short(family + f", size {side}" * bool(side)), fontsize=10, parse_math=False
        )
        above.set(ylim=(-0.04, 1.04), ylabel="tileable")
        above.yaxis.set_major_formatter(PercentFormatter(1))
        above.tick_params(labelbottom=False)
        lines = _medians(below, board, solvers, tasks, values)
        below.set_xlabel(short(name), parse_math=False)
        _unlabel(above, at)
        _unlabel(below, at)
        above.sharex(below)
    entries = [*zip(solvers, lines, strict=True), *[("open", band)] * ("open" in kinds)]
    legend(figure, entries, below=True)
    return _owning_up(figure, len(shown), len(along))


def _unlabel(axes: Axes, column: int) -> None:
    """Leave the y axis, which a row of panels shares, to the first of them."""
    if column:
        axes.set_ylabel("")
        axes.tick_params(labelleft=False)


def _owning_up(figure: Figure, shown: int, total: int) -> Figure:
    if shown < total:
        figure.suptitle(f"the first {shown} of {total:,}", fontsize=9)
    return figure


def _medians(
    axes: Axes, board: Scoreboard, solvers: list[str], tasks: list[int], x: Array
) -> list[Line2D]:
    """Draw each strategy's median, with a band between the quartiles. Return the lines.

    A run that was cut off ranks above all that were not. Where that is the median, there is an
    arrow in the margin, to which no line leads.
    """
    margin, places, lines = cost_axis(axes.yaxis, board), _places(x), []
    centres = np.array([np.median(x[own]) for own in places])
    for solver, look in zip(solvers, styles(), strict=False):
        costs, reached = (table[board.row(solver), tasks] for table in (board.costs, board.reached))
        ran = np.isfinite(costs) | np.isfinite(reached)
        low, median, high = np.array([_quartiles(costs[own & ran]) for own in places]).T
        low, median, high = np.maximum([low, median, high], board.least)
        ends = np.minimum([low, high], margin)
        if len(places) > 1:
            axes.fill_between(centres, *ends, color=look["color"], alpha=0.12, linewidth=0)
        else:
            axes.vlines(centres, *ends, color=look["color"], alpha=0.4)
        lines += axes.plot(centres, np.where(np.isinf(median), np.nan, median), lw=1.2, **look)
        beyond = centres[np.isinf(median)]
        look |= {"marker": "^", "linestyle": "none"}
        axes.plot(beyond, np.full(len(beyond), margin), **look)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=bool((x % 1 == 0).all()), min_n_ticks=1))
    if len(places) <= 6:
        axes.set_xticks(centres, [f"{each:g}" for each in centres])
    return lines


def _quartiles(costs: Array) -> Array:
    if not len(costs):
        return np.full(3, np.nan)
    # An infinite cost must spoil only those quartiles that touch it.
    found = np.quantile(np.minimum(costs, 1e200), [0.25, 0.5, 0.75])
    return np.where(found > 1e150, np.inf, found)


def _places(x: Array) -> list[Array]:
    """Return a mask for each value, or for each of some ranges if the values are many."""
    rank = np.unique(x, return_inverse=True)[1]
    place = rank * min(_MOST_PLACES, rank.max() + 1) // (rank.max() + 1)
    return [place == each for each in range(place.max() + 1)]


def _parameter(task: Record, name: str) -> float | None:
    return number(
        ({"size": task["size"], "cells": task["cells"]} | (task["parameters"] or {})).get(name)
    )


def _kinds(board: Scoreboard) -> Array:
    """Return for each task whether it is tileable, untileable or open."""
    return np.array([each if each in _KINDS else "tileable" for each in board.answers])
