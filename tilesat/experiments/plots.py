"""The three plots of a solver paper: cactus, pairwise scatter, and time against size."""

import io
import itertools
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from tilesat.experiments.scores import VIRTUAL_BEST, Scoreboard
from tilesat.experiments.tables import printable
from tilesat.model import Array

#: Okabe and Ito's colours, which the colour-blind can tell apart. Markers do the same in print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^Dv<>PXh*"
#: Past this many points a plot holds them as a picture, which keeps the file small.
_MOST_VECTOR_POINTS = 3000
#: Past this many entries a legend would crowd out its plot, and names the first ones only.
_LONGEST_LEGEND = 18
_LEAST_TIME = 1e-4


def cactus(board: Scoreboard) -> Figure:
    """Draw each strategy's times in rising order: lower and further right is better."""
    figure, axes = _figure(8.5, 4.2)
    curves = [(name, board.times_of(name), style) for name, style in _styled(board)]
    if len(curves) > 1:
        best = {"color": "#777777", "linestyle": "--", "zorder": 1}
        curves.insert(0, (VIRTUAL_BEST, board.times.min(axis=0), best))
    for _, times, style in curves:
        solved = np.sort(np.maximum(times[np.isfinite(times)], _LEAST_TIME))
        marked = list(range(len(solved)))[:: -max(1, len(board.tasks) // 60)]
        axes.plot(1 + np.arange(len(solved)), solved, markevery=marked, linewidth=1.2, **style)
    _legend(figure, axes, [f"{name} ({np.isfinite(times).sum()})" for name, times, _ in curves])
    _time_axis(axes, board)
    axes.set(xlim=(0, 1.02 * len(board.tasks)), xlabel=f"solved, of {len(board.tasks)}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def scatter(board: Scoreboard, first: str, second: str) -> Figure:
    """Draw one point a task: above the diagonal ``first`` is faster. Failures lie on the edge."""
    figure, axes = _figure(5.4, 4.2)
    x, y = (_clipped(board.times_of(solver), board) for solver in (first, second))
    families = board.families()
    for tasks, style in zip(families.values(), _styles(), strict=False):
        _points(axes, x[tasks], y[tasks], style, len(x))
    _legend(figure, axes, list(families))
    _time_axis(axes, board)
    axes.set(xscale="log", xlim=axes.get_ylim())
    _plain_ticks(axes.xaxis)
    axes.axvline(board.timeout, color="#777777", linewidth=0.8, linestyle=":")
    axes.plot(axes.get_xlim(), axes.get_ylim(), color="#777777", linewidth=0.8, zorder=1)
    axes.set_xlabel(f"{_short(first)} (s)", parse_math=False)
    axes.set_ylabel(f"{_short(second)} (s)", parse_math=False)
    return figure


def size(board: Scoreboard) -> Figure:
    """Draw time against the number of cells. Failures lie above the time limit."""
    figure, axes = _figure(8.5, 4.2)
    cells = np.array([max(1, task["cells"]) for task in board.tasks], float)
    styled = _styled(board)
    for name, style in styled:
        _points(axes, cells, _clipped(board.times_of(name), board), style, board.times.size)
    _legend(figure, axes, [name for name, _ in styled])
    _time_axis(axes, board)
    axes.set_xlabel("cells")
    if cells.max() > 10 * cells.min():
        axes.set_xscale("log")
        _plain_ticks(axes.xaxis)
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    """Return a figure as ``svg``, ``pdf`` or ``png``. The same figure gives the same bytes."""
    out = io.BytesIO()
    blank = {"svg": ("Date", "Creator", "Type", "Format"), "pdf": ("CreationDate",)}.get(kind, ())
    with _print_settings():
        figure.savefig(out, format=kind, dpi=150, metadata=dict.fromkeys(blank))
    return out.getvalue()


@contextmanager
def _print_settings() -> Iterator[None]:
    """Keep text as text, in fonts that publishers accept."""
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "tilesat", "pdf.fonttype": 42}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _figure(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure((width, height), layout="constrained")
    axes = figure.subplots()
    axes.grid(color="#e8e8e8", linewidth=0.6)
    axes.set_axisbelow(True)
    return figure, axes


def _styles() -> Iterator[dict[str, Any]]:
    for colour, marker in zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS), strict=False):
        yield {"color": colour, "marker": marker, "markersize": 4, "markerfacecolor": "none"}


def _styled(board: Scoreboard) -> list[tuple[str, dict[str, Any]]]:
    """Return the strategies, best first, each with the look that it has in every plot."""
    return list(zip((score.solver for score in board.ranking()), _styles(), strict=False))


def _points(axes: Axes, x: Array, y: Array, style: dict[str, Any], total: int) -> None:
    axes.plot(x, y, linestyle="none", alpha=0.8, rasterized=total > _MOST_VECTOR_POINTS, **style)


def _clipped(times: Array, board: Scoreboard) -> Array:
    return np.clip(times, min(_LEAST_TIME, board.timeout), 2 * board.timeout)


def _legend(figure: Figure, axes: Axes, names: list[str]) -> None:
    lines = list(axes.lines)[:_LONGEST_LEGEND]
    legend = figure.legend(
        lines, ["-"] * len(lines), loc="outside right upper", fontsize=9, frameon=False
    )
    for text, name in zip(legend.get_texts(), names, strict=False):
        text.set(text=_short(name), parse_math=False)


def _short(name: str) -> str:
    return printable(name if len(name) <= 48 else f"{name[:20]}…{name[-27:]}")


def _time_axis(axes: Axes, board: Scoreboard) -> None:
    least = min(max(board.times.min(), _LEAST_TIME) / 1.5, board.timeout / 10)
    axes.set_ylim(least, 3 * board.timeout)
    axes.set_yscale("log")
    axes.set_ylabel("seconds, start-up included" if board.clock == "elapsed" else "seconds")
    axes.axhline(board.timeout, color="#777777", linewidth=0.8, linestyle=":")
    _plain_ticks(axes.yaxis)


def _plain_ticks(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())
