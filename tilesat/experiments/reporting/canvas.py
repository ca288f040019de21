"""What the plots share: figures, styles, axes of cost, and their way into a file."""

import io
import itertools
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, NullFormatter

from tilesat.arguments import text
from tilesat.errors import printable
from tilesat.experiments.analysis.scores import Scoreboard

#: Okabe and Ito's colours, which the colour-blind can tell apart. Markers do the same in print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osDPXh*pd<v"
GREY = "#777777"
#: Past this many entries a legend would crowd out its plot, and names the first ones only.
_LONGEST_LEGEND = 18
#: The share of an axis of cost that is set aside for what was not solved.
_MARGIN = 0.09


def panels(rows: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """Return a figure of some inches, and its axes in reading order."""
    figure = Figure((width, height), layout="constrained")
    every: list[Axes] = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in every:
        axes.grid(color="#e8e8e8", linewidth=0.6)
        axes.set_axisbelow(True)
    return figure, every


def styles() -> Iterator[dict[str, Any]]:
    """Yield one look after another. A strategy has that of its rank in every plot."""
    for colour, marker in zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS), strict=False):
        yield {"color": colour, "marker": marker, "markersize": 4, "markerfacecolor": "none"}


def cost_axis(axis: Axis, board: Scoreboard, margin: bool = True) -> float:
    """Make an axis logarithmic, up to the limit. Return the middle of the margin beyond that.

    The margin is shaded, and has no numbers, since what is drawn there was not measured.
    """
    axes, name = axis.axes, "x" if axis is axis.axes.xaxis else "y"
    low = min(max(board.costs.min(), board.least) / 1.5, board.limit / 10)
    top = max(board.limit, board.costs[board.outcomes == "answer"].max(initial=0))
    step = (top / low) ** _MARGIN
    edge, middle, high = top * step**0.2, top * step**0.7, top * step**1.2
    axes.set(**{f"{name}scale": "log", f"{name}lim": (low, high if margin else edge)})
    locator = LogLocator(subs=(1, 2, 5) if top < 100 * low else (1,), numticks=9)
    ticks = [float(tick) for tick in locator.tick_values(low, top) if low <= tick <= top]
    axis.set_major_locator(FixedLocator([*ticks, *[middle] * margin]))
    axis.set_major_formatter(FuncFormatter(lambda v, _: "cut off" if v == middle else _plain(v)))
    axis.set_minor_locator(FixedLocator([]))
    axis.set_minor_formatter(NullFormatter())
    if margin:
        (axes.axvspan if name == "x" else axes.axhspan)(edge, high, color="#eeeeee", zorder=0)
        if name == "x":
            axis.get_majorticklabels()[-1].set(rotation=90, fontsize=8)
    axis.set_label_text(short(board.unit), parse_math=False)
    return float(middle)


def _plain(value: float) -> str:
    return f"{value:g}" if value < 10_000 else f"{value:.0e}".replace("e+0", "e").replace("e+", "e")


def legend(figure: Figure, entries: Iterable[tuple[str, Artist]], below: bool = False) -> None:
    """Put a legend beside or below the plot. Names stay text, whatever they start with or hold."""
    pairs, columns = list(entries)[:_LONGEST_LEGEND], 1
    if below:
        inches = 0.7 + 0.075 * max(len(short(name)) for name, _ in pairs)
        columns = max(1, min(3, int(figure.get_figwidth() / inches)))
        figure.set_figheight(figure.get_figheight() + 0.2 * len(pairs) / columns)
    place: Any = "outside lower center" if below else "outside right center"
    handles, blanks = [handle for _, handle in pairs], ["-"] * len(pairs)
    box = figure.legend(handles, blanks, loc=place, ncols=columns, fontsize=9, frameon=False)
    for written, (name, _) in zip(box.get_texts(), pairs, strict=True):
        written.set(text=short(name), parse_math=False)


def short(name: str) -> str:
    """Return a name that fits a plot."""
    return printable(name if len(name) <= 48 else f"{name[:20]}…{name[-27:]}")


def worded(figure: Figure, title: str | None, xlabel: str | None, ylabel: str | None) -> Figure:
    """Give a figure the user's own words. ``ylabel`` goes on the axes of cost."""
    if title is not None:
        figure.suptitle(printable(text(title, "title")), parse_math=False)
    for axes in figure.axes:
        if xlabel is not None and axes.get_xlabel():
            axes.set_xlabel(printable(text(xlabel, "xlabel")), parse_math=False)
        if ylabel is not None and axes.get_ylabel() and axes.get_yscale() == "log":
            axes.set_ylabel(printable(text(ylabel, "ylabel")), parse_math=False)
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    """Return a figure as ``svg``, ``pdf`` or ``png``. The same figure gives the same bytes.

    Text stays text, in fonts that publishers accept.
    """
    out = io.BytesIO()
    blank = {"svg": ("Date", "Creator", "Type", "Format"), "pdf": ("CreationDate",)}.get(kind, ())
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "tilesat", "pdf.fonttype": 42}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(out, format=kind, dpi=150, metadata=dict.fromkeys(blank))
    return out.getvalue()
