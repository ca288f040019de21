"""What the plots share: figures, styles, axes of cost, and their way into a file."""

import io
import itertools
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple, cast

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import Transform, offset_copy

from tilesat.arguments import text
from tilesat.errors import InputError, printable
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.reporting.mathematics import Mathematics
from tilesat.model import Array

#: Okabe and Ito's colours, which the colour-blind can tell apart. Markers do the same in print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osDPXh*pd<v"
GREY = "#777777"
#: Past this many points a scatter plot is rasterised, which keeps the file small.
MOST_VECTOR_POINTS = 3000
#: Past this many entries a legend would crowd out its plot, and names the first ones only.
_LONGEST_LEGEND = 18
#: The width of the margin for unsolved runs, as a share of the rest of a logarithmic axis of cost.
_MARGIN = 0.13
#: A name with more characters than this loses its middle.
_LONGEST_NAME = 48
#: The metadata that is left out of each kind of file, so that a figure always has the same bytes.
_UNSTABLE_METADATA = {"svg": ("Date", "Creator", "Type", "Format"), "pdf": ("CreationDate",)}


class Margin(NamedTuple):
    """The shaded band beyond the limit, on a logarithmic axis, where unsolved runs are drawn."""

    start: float
    end: float

    def at(self, share: Any) -> Any:
        """Return the coordinate at a share of the way across, from 0 to 1, clear of the edges."""
        return self.start * (self.end / self.start) ** (0.15 + 0.7 * share)

    @property
    def middle(self) -> float:
        """The coordinate of its middle."""
        return float(self.at(0.5))


def spread_out(is_chosen: Array) -> Array:
    """Return a point of the unit square for each true entry, as two rows. The first is its middle.

    Steps by the inverse powers of the plastic number fill a square evenly, however many there are.
    """
    steps = np.array([[0.7548776662], [0.5698402910]])
    return np.asarray((0.5 + steps * np.arange(is_chosen.sum())) % 1)


def side_by_side(axes: Axes, place: int, n_places: int) -> Transform:
    """Return the transform that moves one of several series a little aside, clear of the others."""
    points_apart = min(4.5, 40 / n_places)
    shift = points_apart * (place - (n_places - 1) / 2)
    return offset_copy(axes.transData, cast(Figure, axes.figure), x=shift, units="points")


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


def cost_axis(axis: Axis, board: Scoreboard, *, with_margin: bool = True) -> Margin:
    """Set up a logarithmic axis of cost, and return its margin for the unsolved runs.

    The margin has no numbers, since what is drawn there was not measured.
    """
    low, top = _cost_range(board)
    margin_ratio = (top / low) ** _MARGIN  # On a logarithmic axis a width is a ratio.
    margin = Margin(top * margin_ratio**0.15, top * margin_ratio**1.15)

    axes = axis.axes
    is_horizontal = axis is axes.xaxis
    limits = (low, margin.end if with_margin else margin.start)
    if is_horizontal:
        axes.set(xscale="log", xlim=limits)
    else:
        axes.set(yscale="log", ylim=limits)

    def tick_label(value: float, _: int | None) -> str:
        return "cut off" if value == margin.middle else _short_number(value)

    ticks = _round_numbers(low, top)
    if with_margin:
        ticks.append(margin.middle)
    axis.set_major_locator(FixedLocator(ticks))
    axis.set_major_formatter(FuncFormatter(tick_label))
    axis.set_minor_locator(FixedLocator([]))
    axis.set_minor_formatter(NullFormatter())
    axis.set_label_text(short_name(board.scale.unit), parse_math=False)

    if with_margin and is_horizontal:
        axes.axvspan(margin.start, margin.end, color="#eeeeee", zorder=0)
        axis.get_majorticklabels()[-1].set(rotation=90, fontsize=8)
    elif with_margin:
        axes.axhspan(margin.start, margin.end, color="#eeeeee", zorder=0)
    return margin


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


def hide_y_labels(axes: Axes) -> None:
    """Leave the y axis, which a row of panels shares, to the first of them."""
    axes.set_ylabel("")
    axes.tick_params(labelleft=False)


def note_omissions(figure: Figure, shown: int, total: int, which: str = "first") -> None:
    """Say so above a figure, if it has fewer panels than there could be."""
    if shown < total:
        figure.suptitle(f"the {which} {shown} of {total:,}", fontsize=9)


def with_words(figure: Figure, title: str | None, xlabel: str | None, ylabel: str | None) -> Figure:
    """Give a figure the user's own words. ``ylabel`` goes on the axes of cost, if it has any."""
    if title is not None:
        figure.suptitle(printable(text(title, "title")), parse_math=False)
    any_shows_cost = any(axes.get_yscale() == "log" for axes in figure.axes)
    for axes in figure.axes:
        if xlabel is not None and axes.get_xlabel():
            axes.set_xlabel(printable(text(xlabel, "xlabel")), parse_math=False)
        shows_cost = axes.get_yscale() == "log"
        if ylabel is not None and axes.get_ylabel() and (shows_cost or not any_shows_cost):
            axes.set_ylabel(printable(text(ylabel, "ylabel")), parse_math=False)
    return figure


def with_mathematics(figure: Figure, mathematics: Mathematics) -> Figure:
    """Have matplotlib set the formulas, in those texts of a figure that hold one."""
    for formula in mathematics.formulas:
        try:
            MathTextParser("path").parse(formula)
        except ValueError as error:
            reason = str(error).strip().splitlines()[-1].partition(": ")[2].partition(", found")[0]
            raise InputError(f"matplotlib cannot set the formula {formula}: {reason}") from None
    for label in figure.findobj(Text) if mathematics.formulas else []:
        pieces = list(mathematics.split(label.get_text()))
        if any(is_formula for _, is_formula in pieces):
            escaped = [
                each if is_formula else each.replace("$", r"\$") for each, is_formula in pieces
            ]
            label.set(text="".join(escaped), parse_math=True)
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
