"""From runs to a report: rankings, comparisons, tables, plots and a web page."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast, get_args

from tilesat.arguments import listed, one_of, text
from tilesat.errors import InputError, printable
from tilesat.experiments.analysis import growth, inference
from tilesat.experiments.analysis.caveats import caveats, left_out
from tilesat.experiments.analysis.conclusion import conclusion
from tilesat.experiments.analysis.growth import Growth
from tilesat.experiments.analysis.inference import Comparison
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.analysis.scores import (
    Clock,
    Score,
    default_clock,
    default_metric,
    fair_timeout,
    with_statistic,
)
from tilesat.experiments.analysis.selection import Selection, relabel, select
from tilesat.experiments.reporting import report_tables
from tilesat.experiments.reporting.latex import tabulars
from tilesat.experiments.running.log import read_runs
from tilesat.experiments.running.records import Record, checked, is_starved
from tilesat.files import StrPath, write_file
from tilesat.guard import guarding_inputs
from tilesat.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TableName = Literal["ranking", "families", "instances", "runs", "comparisons", "growth"]
PlotName = Literal["cactus", "scatter", "size", "phase"]

#: How a table is written, by the ending of its file.
_TABLE_FORMS: dict[str, Callable[[Table], str]] = {
    ".csv": Table.csv,
    ".tex": tabulars,
    ".md": Table.markdown,
}
_PLOT_FORMS = (".svg", ".pdf", ".png")
#: The page has at most so many scatter plots, and as many phase plots.
_MOST_PLOTS = 6
#: The width to which the printed report wraps its prose.
_TEXT_WIDTH = 100


class _Checked(list[Record]):
    """Runs that `Report` need not check again, and may relabel, since nobody else holds them."""


@guarding_inputs()
def report(
    runs: StrPath | Iterable[StrPath | Record],
    output: StrPath | None = None,
    *,
    timeout: float | None = None,
    clock: Clock | None = None,
    metric: str | None = None,
    labels: Mapping[str, str] | None = None,
) -> Report:
    """Score some logs, or the runs that `bench` returned, and `Report.save` to ``output``.

    Runs are scored by what their limit counted: the wall clock, CPU time, or conflicts if those
    were the only limit. To score by something else, give a ``metric``, which is any logged
    statistic, or a ``clock``: ``"seconds"``, ``"elapsed"`` with start-up, or ``"cpu_seconds"``.
    ``timeout`` scores as if it had been the time limit. ``labels`` maps the names of strategies and
    families to the names to show.
    """
    sources = [runs] if isinstance(runs, str | os.PathLike) else runs
    records = _Checked()
    for source in sources:
        if isinstance(source, str | os.PathLike):
            records.extend(read_runs(source))
        else:
            records.append(checked(source))
    result = Report(records, timeout=timeout, clock=clock, metric=metric, labels=labels)
    if output is not None:
        result.save(output)
    return result


class Report:
    """Runs, judged and scored. Printed, it shows disagreements, scores, tests and growth rates."""

    def __init__(
        self,
        runs: list[Record],
        *,
        timeout: float | None = None,
        clock: Clock | None = None,
        metric: str | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> None:
        clock, metric = _clock_or_metric(clock, metric)
        records = _own_copies(runs)
        relabel(records, labels or {})
        # `elapsed` is meant to include start-up, all of which only a cold run has.
        selection = select(records, cold=clock == "elapsed")
        if clock is None and metric is None and timeout is None:
            metric = default_metric(selection.runs)
        if clock is None:
            clock = default_clock(selection.runs)

        #: The instances whose answers do not fit together.
        self.disagreements = selection.disagreements
        #: One run for each task and strategy, with faulty answers marked in ``outcome``.
        self.runs = with_statistic(selection.runs, metric) if metric else selection.runs
        #: The time limit that the scores are for.
        self.timeout = fair_timeout(self.runs, timeout)
        self._board = Scoreboard(self.runs, self.timeout, clock, metric)
        #: The strategies' scores, best first.
        self.ranking = self._board.ranking()
        #: The score of always picking the fastest strategy.
        self.virtual_best = self._board.virtual_best()
        #: A ranking for each family of instances.
        self.families = self._rankings_by_family()
        #: What a reader should know before trusting the scores.
        self.notes = self._notes(selection)

    def _rankings_by_family(self) -> dict[str, list[Score]]:
        families = self._board.families()
        if len(families) == 1:
            return dict.fromkeys(families, self.ranking)
        return {family: self._board.ranking(tasks) for family, tasks in families.items()}

    def _notes(self, selection: Selection) -> list[str]:
        notes = [
            *left_out(selection, self._board, self.runs),
            *caveats(self.runs, self._board, self.ranking),
        ]
        return [printable(note) for note in notes]

    @property
    def _solvers(self) -> list[str]:
        """The strategies' names, best first."""
        return [score.solver for score in self.ranking]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Each strategy against each that ranks below it."""
        return self._board.comparisons(self._solvers)

    @cached_property
    def growth(self) -> list[Growth]:
        """The growth rate of each strategy in each family, where there are runs enough."""
        return list(growth.growth_rates(self._board, self._solvers))

    @property
    def summary(self) -> str:
        """What was measured, in one line."""
        board = self._board
        sizes = [
            _counted(len(self.runs), "run"),
            _counted(len({task["digest"] for task in board.tasks}), "instance"),
            _counted(len({task["seed"] for task in board.tasks}), "seed"),
            _counted(len(self.ranking), "solver"),
        ]
        line = f"{', '.join(sizes)}; limit {self.timeout:g} s"
        if board.clock == "cpu_seconds":
            line += " of CPU time"
        line += ", start-up included" if board.clock == "elapsed" else ", start-up left out"
        if board.metric:
            line += f"; scored by {board.metric}, up to {board.scale.limit:,.10g}"
        return printable(line)

    @property
    def conclusion(self) -> str:
        """What the tests say about the strategy that ranks first, in a sentence or two."""
        return conclusion(self.ranking[0].solver, self.comparisons, self._board)

    @property
    def method(self) -> str:
        """How the intervals, tests and growth rates are made."""
        if self.growth:
            return f"{inference.METHOD} {growth.METHOD}"
        return inference.METHOD

    def markdown(self, table: TableName = "ranking") -> str:
        """Return a table in Markdown."""
        return self._table(table).markdown()

    def latex(self, table: TableName = "ranking") -> str:
        """Return a table in LaTeX, for the package booktabs, cut into parts that fit a page."""
        return tabulars(self._table(table))

    def figure(
        self,
        plot: PlotName = "cactus",
        pair: tuple[str, str] | None = None,
        *,
        parameter: str | None = None,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
    ) -> Figure:
        """Return a plot as a matplotlib figure, with any words of your own.

        A scatter compares a ``pair``, or the best two. A phase plot runs along a ``parameter`` of
        the instances, or along the first that varies.
        """
        from tilesat.experiments.reporting import canvas, plots

        one_of(plot, "plot", get_args(PlotName))
        if pair and plot != "scatter":
            raise InputError("a pair of solvers goes with the scatter plot only")
        if parameter and plot != "phase":
            raise InputError("a parameter goes with the phase plot only")
        if plot == "scatter" and len(self.ranking) < 2:
            raise InputError("a scatter plot needs runs of two solvers")
        match plot:
            case "cactus":
                figure = plots.cactus(self._board, self._solvers)
            case "scatter":
                first, second = pair or self._solvers[:2]
                figure = plots.scatter(self._board, first, second)
            case "size":
                figure = plots.size(self._board, self._solvers, self.growth)
            case "phase":
                figure = plots.phase(self._board, self._solvers, parameter)
        return canvas.with_words(figure, title, xlabel, ylabel)

    def html(self) -> str:
        """Return one web page that needs no other file."""
        from tilesat.experiments.reporting.page import page
        from tilesat.experiments.reporting.plots import varying_parameters

        tables = {name: self._table(name) for name in get_args(TableName) if name != "runs"}
        tables["machines"] = report_tables.machines(self.runs)
        best, *rivals = self._solvers
        parameters = varying_parameters(self._board)
        return page(
            report=self,
            unit=printable(self._board.scale.unit),
            tables=tables,
            cactus=self.figure("cactus"),
            scatters=[self.figure("scatter", (best, rival)) for rival in rivals[:_MOST_PLOTS]],
            size=self.figure("size"),
            phases=[self.figure("phase", parameter=name) for name in parameters[:_MOST_PLOTS]],
        )

    def save(
        self,
        path: StrPath,
        *,
        table: TableName = "ranking",
        plot: PlotName = "cactus",
        pair: tuple[str, str] | None = None,
        **drawing: str | None,
    ) -> None:
        """Write the page (.html), a ``table`` (.csv .tex .md) or a ``plot`` (.svg .pdf .png).

        A plot takes the arguments of `figure`.
        """
        suffix = Path(path).suffix.lower()
        one_of(suffix, f"the ending of {path}", (".html", *_TABLE_FORMS, *_PLOT_FORMS))
        if suffix in _PLOT_FORMS:
            from tilesat.experiments.reporting.canvas import rendered

            figure = self.figure(plot, pair, **drawing)
            write_file(path, rendered(figure, suffix.removeprefix(".")))
        elif suffix in _TABLE_FORMS:
            as_text = _TABLE_FORMS[suffix]
            write_file(path, as_text(self._table(table)))
        else:
            write_file(path, self.html())

    def to_json(self) -> dict[str, Any]:
        """Return the object that the command prints with ``--json``."""
        return {
            "status": "disagree" if self.disagreements else "agree",
            "runs": len(self.runs),
            "timeout": self.timeout,
            "clock": self._board.clock,
            "metric": self._board.metric,
            "limit": self._board.scale.limit,
            "starved": sum(map(is_starved, self.runs)),
            "disagreements": [vars(each) for each in self.disagreements],
            "ranking": _all_json(self.ranking),
            "virtual_best": _json(self.virtual_best),
            "families": {name: _all_json(scores) for name, scores in self.families.items()},
            "comparisons": [_json(each) | {"verdict": each.verdict} for each in self.comparisons],
            "growth": _all_json(self.growth),
            "conclusion": self.conclusion,
            "method": self.method,
            "notes": self.notes,
        }

    def __str__(self) -> str:
        paragraphs = [
            [f"DISAGREEMENT on {printable(str(each))}" for each in self.disagreements],
            [self.summary],
            *(table.text().splitlines() for table in self._printed_tables()),
            [*self.conclusion.splitlines(), *textwrap.wrap(self.method, _TEXT_WIDTH)],
            [f"Note: {note}" for note in self.notes],
        ]
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines).rstrip()

    __repr__ = __str__

    def _printed_tables(self) -> Iterator[Table]:
        yield self._table("ranking")
        if self.comparisons:
            best = self.ranking[0].solver
            yield report_tables.comparisons([pair for pair in self.comparisons if pair.a == best])
        if len(self.families) > 1:
            yield self._table("families")
        if self.growth:
            yield self._table("growth")

    def _table(self, name: TableName) -> Table:
        one_of(name, "table", get_args(TableName))
        match name:
            case "ranking":
                return report_tables.ranking(self.ranking, self.virtual_best)
            case "families":
                return report_tables.families(self.families)
            case "instances":
                return report_tables.instances(self._board, self._solvers)
            case "runs":
                return report_tables.runs(self.runs)
            case "comparisons":
                return report_tables.comparisons(self.comparisons)
            case "growth":
                return report_tables.growth(self.growth)


def _clock_or_metric(clock: Clock | None, metric: str | None) -> tuple[Clock | None, str | None]:
    """Check both arguments. A metric that is the name of a clock is returned as the clock."""
    clocks = get_args(Clock)
    one_of(clock, "clock", (None, *clocks))
    if metric is not None and text(metric, "metric") in clocks:
        return cast(Clock, metric), None
    return clock, metric


def _own_copies(runs: list[Record]) -> list[Record]:
    """Return the runs as checked records that a report may change."""
    if not isinstance(runs, _Checked):
        runs = [checked(run) for run in listed(runs, "runs")]
    if not runs:
        raise InputError("there are no runs to report on")
    return runs


def _counted(number: int, noun: str) -> str:
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def _json(record: object) -> dict[str, Any]:
    """Return the fields of a dataclass, with lists for tuples."""
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in vars(record).items()
    }


def _all_json(records: Iterable[object]) -> list[dict[str, Any]]:
    return [_json(record) for record in records]
