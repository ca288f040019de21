"""From runs to a report: rankings, comparisons, tables, plots and a web page."""

from __future__ import annotations

import os
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast, get_args

from tilesat.arguments import listed, of_type, one_of, text
from tilesat.errors import InputError, printable
from tilesat.experiments.analysis import growth, inference
from tilesat.experiments.analysis.caveats import caveats
from tilesat.experiments.analysis.growth import Growth
from tilesat.experiments.analysis.inference import Comparison
from tilesat.experiments.analysis.scores import (
    Clock,
    Scoreboard,
    default_clock,
    default_metric,
    fair_timeout,
    with_statistic,
)
from tilesat.experiments.reporting import report_tables
from tilesat.experiments.reporting.latex import tabulars
from tilesat.experiments.running.judging import judged
from tilesat.experiments.running.log import read_runs
from tilesat.experiments.running.records import Record, checked, is_starved, outdated, standing
from tilesat.files import StrPath, write_file
from tilesat.guard import guarding_inputs
from tilesat.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TableName = Literal["ranking", "families", "instances", "runs", "comparisons", "growth"]
PlotName = Literal["cactus", "scatter", "size", "phase"]

_TABLE_FORMS = {".csv": Table.csv, ".tex": tabulars, ".md": Table.markdown}
_PLOT_FORMS = (".svg", ".pdf", ".png")
_MOST_RIVALS = 6
_SPELLINGS: tuple[Literal["solver"], Literal["strategy"]] = "solver", "strategy"


class _Checked(list[Record]):
    """Runs that have been checked, and that nobody else holds."""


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
    were the only limit. ``clock`` chooses otherwise: ``"seconds"``, ``"elapsed"`` with start-up, or
    ``"cpu_seconds"``. So does a ``metric``, which is any logged statistic. ``timeout`` scores as if
    the limit had been that. ``labels`` gives strategies and families other names.
    """
    records = _Checked()
    for source in [runs] if isinstance(runs, str | os.PathLike) else runs:
        records += read_runs(source) if isinstance(source, str | os.PathLike) else [checked(source)]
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
        one_of(clock, "clock", (None, *get_args(Clock)))
        if metric is not None and text(metric, "metric") in get_args(Clock):
            clock, metric = cast(Clock, metric), None
        if not isinstance(runs, _Checked):
            runs = [checked(run) for run in listed(runs, "runs")]
        if not runs:
            raise InputError("there are no runs to report on")
        _relabel(runs, labels or {})
        by_time = sorted(runs, key=lambda run: run["finished"])
        codes = {run["strategy"]: run["code"] for run in by_time if run["code"]}
        changed = Counter(run["solver"] for run in runs if outdated(run, codes))
        marked, disagreements = judged(run for run in runs if not outdated(run, codes))
        #: The instances whose answers do not fit together.
        self.disagreements = disagreements
        every = list(standing(marked, cold=clock == "elapsed").values())
        if (clock, metric, timeout) == (None, None, None):
            metric = default_metric(every)
        clock = clock or default_clock(every)
        #: One run for each task and strategy, with faulty answers marked in ``outcome``.
        self.runs = with_statistic(every, metric) if metric else every
        #: The time limit that the scores are for.
        self.timeout = fair_timeout(self.runs, timeout)
        self._board = Scoreboard(self.runs, self.timeout, clock, metric)
        #: The strategies' scores, best first.
        self.ranking = self._board.ranking()
        self._solvers = [score.solver for score in self.ranking]
        #: The score of always picking the fastest strategy.
        self.virtual_best = self._board.virtual_best()
        families = self._board.families()
        #: A ranking for each family of instances.
        self.families = {
            family: self._board.ranking(tasks) if len(families) > 1 else self.ranking
            for family, tasks in families.items()
        }
        unscored = {run["solver"] for run in every} - {run["solver"] for run in self.runs}
        notes = [
            *(
                f"the code of {s} has changed, so {n:,} of its runs are left out"
                for s, n in changed.items()
            ),
            *(f"{solver} logged no {metric}, so it is left out" for solver in sorted(unscored)),
            *caveats(self.runs, self._board, self.ranking),
        ]
        #: What a reader should know before trusting the scores.
        self.notes = [*map(printable, notes)]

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
        counts = {
            "runs": len(self.runs),
            "instances": len({task["digest"] for task in board.tasks}),
            "seeds": len({task["seed"] for task in board.tasks}),
            "solvers": len(self.ranking),
        }
        sizes = ", ".join(f"{n:,} {word if n > 1 else word[:-1]}" for word, n in counts.items())
        limit = f"limit {self.timeout:g} s" + " of CPU time" * (board.clock == "cpu_seconds")
        start_up = "included" if board.clock == "elapsed" else "left out"
        scored = f"; scored by {board.metric}, up to {board.limit:,.10g}" * bool(board.metric)
        return printable(f"{sizes}; {limit}, start-up {start_up}{scored}")

    @property
    def conclusion(self) -> str:
        """What the tests say about the strategy that ranks first, in one sentence."""
        best, *others = self._solvers
        rivals = [c for c in self.comparisons[: len(others)] if c.b not in self._board.disqualified]
        if not rivals:
            return ""
        if rivals[0].obstacle == inference.TOO_FEW:
            needed = inference.instances_needed(len(self.comparisons))
            return (
                f"There are too few instances for any difference to show: {len(self._solvers)} "
                f"strategies take at least {needed}, and these runs have {self._board.n_instances}."
            )
        close = [each.b for each in rivals if each.p >= inference.LEVEL and not each.obstacle]
        starved = [each.b for each in rivals if each.obstacle == inference.STARVED]
        sentences = []
        if close:
            sentences.append(f"There is no clear difference between {best} and {_either(close)}.")
        if starved:
            sentences.append(
                f"The lead of {best} over {_either(starved)} may be due to starved runs."
            )
        return printable(" ".join(sentences) or f"{best} is better than each of the others.")

    @property
    def method(self) -> str:
        """How the intervals, tests and growth rates are made."""
        return inference.METHOD + f" {growth.METHOD}" * bool(self.growth)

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
        board, solvers = self._board, self._solvers
        drawings: dict[str, Callable[[], Figure]] = {
            "cactus": lambda: plots.cactus(board, solvers),
            "scatter": lambda: plots.scatter(board, *(pair or solvers[:2])),
            "size": lambda: plots.size(board, solvers, self.growth),
            "phase": lambda: plots.phase(board, solvers, parameter),
        }
        return canvas.worded(drawings[plot](), title, xlabel, ylabel)

    def html(self) -> str:
        """Return one web page that needs no other file."""
        from tilesat.experiments.reporting.page import page
        from tilesat.experiments.reporting.plots import varying

        names = [name for name in get_args(TableName) if name != "runs"]
        best, *rivals = self._solvers
        return page(
            report=self,
            unit=printable(self._board.unit),
            tables={name: self._table(name) for name in names}
            | {"machines": report_tables.machines(self.runs)},
            cactus=self.figure("cactus"),
            scatters=[self.figure("scatter", (best, other)) for other in rivals[:_MOST_RIVALS]],
            size=self.figure("size"),
            phases=[self.figure("phase", parameter=p) for p in varying(self._board)[:_MOST_RIVALS]],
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

            write_file(path, rendered(self.figure(plot, pair, **drawing), suffix[1:]))
        elif suffix in _TABLE_FORMS:
            write_file(path, _TABLE_FORMS[suffix](self._table(table)))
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
            "limit": self._board.limit,
            "starved": sum(map(is_starved, self.runs)),
            "disagreements": [vars(each) for each in self.disagreements],
            "ranking": [*map(_json, self.ranking)],
            "virtual_best": _json(self.virtual_best),
            "families": {name: [*map(_json, own)] for name, own in self.families.items()},
            "comparisons": [_json(each) | {"verdict": each.verdict} for each in self.comparisons],
            "growth": [*map(_json, self.growth)],
            "conclusion": self.conclusion,
            "method": self.method,
            "notes": self.notes,
        }

    def __str__(self) -> str:
        with_best = report_tables.comparisons(self.comparisons[: len(self.ranking) - 1])
        parts = [
            "".join(f"DISAGREEMENT on {printable(str(each))}\n" for each in self.disagreements),
            self.summary + "\n",
            self._table("ranking").text(),
            with_best.text() if self.comparisons else "",
            self._table("families").text() if len(self.families) > 1 else "",
            self._table("growth").text() if self.growth else "",
            f"{self.conclusion}\n".lstrip() + textwrap.fill(self.method, 100) + "\n",
            "".join(f"Note: {note}\n" for note in self.notes),
        ]
        return "\n".join(filter(None, parts)).rstrip()

    __repr__ = __str__

    def _table(self, name: TableName) -> Table:
        makers: dict[str, Callable[[], Table]] = {
            "ranking": lambda: report_tables.ranking(self.ranking, self.virtual_best),
            "families": lambda: report_tables.families(self.families),
            "instances": lambda: report_tables.instances(self._board, self._solvers),
            "runs": lambda: report_tables.runs(self.runs),
            "comparisons": lambda: report_tables.comparisons(self.comparisons),
            "growth": lambda: report_tables.growth(self.growth),
        }
        return makers[one_of(name, "table", makers)]()


def _either(solvers: list[str]) -> str:
    named = solvers[:_MOST_RIVALS]
    if len(solvers) > _MOST_RIVALS:
        named.append(f"{len(solvers) - _MOST_RIVALS} more")
    return " or ".join(named)


def _json(record: object) -> dict[str, Any]:
    return {k: list(v) if isinstance(v, tuple) else v for k, v in vars(record).items()}


def _relabel(runs: list[Record], labels: Mapping[str, str]) -> None:
    """Give strategies, as written or in normal form, and families the user's names for them."""
    of_type(labels, Mapping, "labels", "a dictionary")
    strategies = {run[key]: run["strategy"] for run in runs for key in _SPELLINGS} if labels else {}
    families = {run["family"] for run in runs}
    if unknown := [name for name in labels if name not in strategies and name not in families]:
        known = "; ".join(sorted({run["solver"] for run in runs} | families - {""}))
        raise InputError(
            printable(f"there is nothing called {unknown[0]!r} to label, only {known}")
        )
    new = {strategies.get(old): text(name, "a label") for old, name in labels.items()}
    for run in runs if labels else ():
        run["solver"] = new.get(run["strategy"], run["solver"])
        run["family"] = labels.get(run["family"], run["family"])
    holders = Counter(name for name, _ in {(run["solver"], run["strategy"]) for run in runs})
    if shared := [name for name in labels.values() if holders[name] > 1]:
        raise InputError(f"two strategies would both be called {shared[0]!r}")
