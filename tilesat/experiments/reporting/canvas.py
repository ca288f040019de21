"""What the plots share: figures, styles, axes of cost, and their way into a file."""

import io
import itertools
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, NullFormatter

from tilesat.arguments import text
from tilesat.errors import printable
from tilesat.experiments.analysis.scoreboard import Scoreboard

#: Okabe and Ito's colours, which the colour-blind can tell apart. Markers do the same in print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osDPXh*pd<v"
GREY = "#777777"
#: Past this many entries a legend would crowd out its plot, and names the first ones only.
_LONGEST_LEGEND = 18
#: The width of the margin for unsolved runs, as a share of the rest of a logarithmic axis of cost.
_MARGIN = 0.09
#: A name with more characters than this loses its middle.
_LONGEST_NAME = 48
#: The metadata that is left out of each kind of file, so that a figure always has the same bytes.
_UNSTABLE_METADATA = {"svg": ("Date", "Creator", "Type", "Format"), "pdf": ("CreationDate",)}


def panels(rows: int, columns: int, *, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """Return a figure of ``width`` by ``height`` inches, and its axes in reading order."""
    figure = Figure((width, height), layout="constrained")
    every: list[Axes] = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in every:
        axes.grid(color="#e8e8e8", linewidth=0.6)
        axes.set_axisbelow(True)
    return figure, every


def styles(solvers: list[str]) -> dict[str, dict[str, Any]]:
    """Return how to draw each strategy. It has the style of its rank, in every plot."""
    ranked = zip(solvers, itertools.cycle(_COLOURS), itertools.cycle(_MARKERS), strict=False)
    return {
        solver: {"color": colour, "marker": marker, "markersize": 4, "markerfacecolor": "none"}
        for solver, colour, marker in ranked
    }


def cost_axis(axis: Axis, board: Scoreboard, *, with_margin: bool = True) -> float:
    """Set up a logarithmic axis of cost, and return the coordinate at which to draw unsolved runs.

    That is the middle of a shaded margin beyond the limit. The margin has no numbers, since what is
    drawn there was not measured.
    """
    low, top = _cost_range(board)
    # On a logarithmic axis a width is a ratio. The margin starts a fifth of its width past the top.
    margin_ratio = (top / low) ** _MARGIN
    margin_start = top * margin_ratio**0.2
    margin_middle = top * margin_ratio**0.7
    margin_end = top * margin_ratio**1.2

    axes = axis.axes
    is_horizontal = axis is axes.xaxis
    limits = (low, margin_end if with_margin else margin_start)
    if is_horizontal:
        axes.set(xscale="log", xlim=limits)
    else:
        axes.set(yscale="log", ylim=limits)

    def tick_label(value: float, _: int | None) -> str:
        return "cut off" if value == margin_middle else _short_number(value)

    ticks = _round_numbers(low, top)
    if with_margin:
        ticks.append(margin_middle)
    axis.set_major_locator(FixedLocator(ticks))
    axis.set_major_formatter(FuncFormatter(tick_label))
    axis.set_minor_locator(FixedLocator([]))
    axis.set_minor_formatter(NullFormatter())
    axis.set_label_text(short_name(board.scale.unit), parse_math=False)

    if with_margin and is_horizontal:
        axes.axvspan(margin_start, margin_end, color="#eeeeee", zorder=0)
        axis.get_majorticklabels()[-1].set(rotation=90, fontsize=8)
    elif with_margin:
        axes.axhspan(margin_start, margin_end, color="#eeeeee", zorder=0)
    return float(margin_middle)


def _cost_range(board: Scoreboard) -> tuple[float, float]:
    """Return a range of at least one decade, which holds the limit and every answer's cost."""
    cheapest = max(board.costs.min(), board.scale.resolution)
    dearest = board.costs[board.outcomes == "answer"].max(initial=0)
    return min(cheapest / 1.5, board.scale.limit / 10), max(board.scale.limit, dearest)


def _round_numbers(low: float, top: float) -> list[float]:
    """Return where the ticks go: at powers of ten, and in a short range at 2 and 5 times those."""
    is_short = top < 100 * low
    locator = LogLocator(subs=(1, 2, 5) if is_short else (1,), numticks=9)
    return [float(tick) for tick in locator.tick_values(low, top) if low <= tick <= top]


def _short_number(value: float) -> str:
    if value < 10_000:
        return f"{value:g}"
    digit, exponent = f"{value:.0e}".split("e")
    return f"{digit}e{int(exponent)}"


def legend(figure: Figure, entries: Iterable[tuple[str, Artist]], *, below: bool = False) -> None:
    """Put a legend beside or below the plot. Names are shown literally, never as mathtext."""
    kept = list(entries)[:_LONGEST_LEGEND]
    names = [short_name(name) for name, _ in kept]
    handles = [handle for _, handle in kept]
    columns = 1
    if below:
        # Estimates in inches: 0.7 for a column's marker, 0.075 a character, and 0.2 a row.
        inches_a_column = 0.7 + 0.075 * max(map(len, names))
        columns = max(1, min(3, int(figure.get_figwidth() / inches_a_column)))
        figure.set_figheight(figure.get_figheight() + 0.2 * len(names) / columns)
    place: Any = "outside lower center" if below else "outside right center"
    # The names go in afterwards, since matplotlib may drop a label that starts with an underscore.
    placeholders = ["-"] * len(names)
    box = figure.legend(handles, placeholders, loc=place, ncols=columns, fontsize=9, frameon=False)
    for label, name in zip(box.get_texts(), names, strict=True):
        label.set(text=name, parse_math=False)


def short_name(name: str) -> str:
    """Return a name that fits a plot."""
    if len(name) > _LONGEST_NAME:
        name = f"{name[:20]}…{name[-27:]}"  # `_LONGEST_NAME` characters in all.
    return printable(name)


def with_words(figure: Figure, title: str | None, xlabel: str | None, ylabel: str | None) -> Figure:
    """Give a figure the user's own words. ``ylabel`` goes on the axes of cost."""
    if title is not None:
        figure.suptitle(printable(text(title, "title")), parse_math=False)
    for axes in figure.axes:
        if xlabel is not None and axes.get_xlabel():
            axes.set_xlabel(printable(text(xlabel, "xlabel")), parse_math=False)
        shows_cost = axes.get_yscale() == "log"
        if ylabel is not None and axes.get_ylabel() and shows_cost:
            axes.set_ylabel(printable(text(ylabel, "ylabel")), parse_math=False)
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    """Return a figure as ``svg``, ``pdf`` or ``png``. The same figure gives the same bytes.

    Text stays text, in fonts that publishers accept.
    """
    out = io.BytesIO()
    left_out = dict.fromkeys(_UNSTABLE_METADATA.get(kind, ()))
    # SVG keeps text as text, a fixed salt makes its ids repeatable, and font type 42 is TrueType.
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "tilesat", "pdf.fonttype": 42}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(out, format=kind, dpi=150, metadata=left_out)
    return out.getvalue()
