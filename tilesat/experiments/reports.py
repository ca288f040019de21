"""From runs to a report: rankings, tables, plots and a web page."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from tilesat.arguments import listed, one_of
from tilesat.errors import InputError
from tilesat.experiments.judging import judged
from tilesat.experiments.log import read_runs
from tilesat.experiments.records import Record, checked, outdated, standing
from tilesat.experiments.scores import Clock, Score, Scoreboard, fair_timeout
from tilesat.experiments.tables import Table, Value, printable
from tilesat.files import StrPath, write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TableName = Literal["ranking", "families", "instances", "runs"]
PlotName = Literal["cactus", "scatter", "size"]

_TABLE_FORMS = {".csv": Table.csv, ".tex": Table.latex, ".md": Table.markdown}
_PLOT_FORMS = (".svg", ".pdf", ".png")
_MOST_RIVALS = 6


def report(
    runs: StrPath | Iterable[StrPath | Record],
    output: StrPath | None = None,
    *,
    timeout: float | None = None,
    clock: Clock = "seconds",
) -> Report:
    """Score some logs, or the runs that `bench` returned, and `Report.save` to ``output``.

    ``timeout`` scores as if the limit had been that. With ``clock="elapsed"`` start-up counts.
    """
    records: list[Record] = []
    for source in [runs] if isinstance(runs, str | os.PathLike) else runs:
        records += read_runs(source) if isinstance(source, str | os.PathLike) else [source]
    result = Report(records, timeout=timeout, clock=clock)
    if output is not None:
        result.save(output)
    return result


class Report:
    """Runs, judged and scored. Printed, it shows disagreements, the ranking and the families."""

    def __init__(
        self, runs: list[Record], *, timeout: float | None = None, clock: Clock = "seconds"
    ) -> None:
        one_of(clock, "clock", get_args(Clock))
        if not (runs := [checked(run) for run in listed(runs, "runs")]):
            raise InputError("there are no runs to report on")
        by_time = sorted(runs, key=lambda run: run["finished"])
        codes = {run["strategy"]: run["code"] for run in by_time if run["code"]}
        self._outdated = Counter(run["solver"] for run in runs if outdated(run, codes))
        marked, disagreements = judged(run for run in runs if not outdated(run, codes))
        #: The instances whose answers do not fit together.
        self.disagreements = disagreements
        #: One run for each task and strategy, with faulty answers marked in ``outcome``.
        self.runs = list(standing(marked, cold=clock == "elapsed").values())
        #: The time limit that the scores are for.
        self.timeout = fair_timeout(self.runs, timeout)
        self._board = Scoreboard(self.runs, self.timeout, clock)
        #: The strategies' scores, best first.
        self.ranking = self._board.ranking()
        #: The score of always picking the fastest strategy.
        self.virtual_best = self._board.virtual_best()
        #: A ranking for each family of instances.
        self.families = {
            family: self._board.ranking(tasks) for family, tasks in self._board.families().items()
        }
        #: What a reader should know before trusting the scores.
        self.notes = [printable(note) for note in self._notes()]

    @property
    def summary(self) -> str:
        """What was measured, in one line."""
        counts = {
            "runs": len(self.runs),
            "instances": len({task["digest"] for task in self._board.tasks}),
            "seeds": len({task["seed"] for task in self._board.tasks}),
            "solvers": len(self.ranking),
        }
        start_up = "included" if self._board.clock == "elapsed" else "left out"
        sizes = ", ".join(f"{n:,} {word if n > 1 else word[:-1]}" for word, n in counts.items())
        return f"{sizes}; limit {self.timeout:g} s, start-up {start_up}"

    def markdown(self, table: TableName = "ranking") -> str:
        """Return a table in Markdown."""
        return self._table(table).markdown()

    def latex(self, table: TableName = "ranking") -> str:
        """Return a table in LaTeX, for the package booktabs, cut into parts that fit a page."""
        return self._table(table).latex()

    def figure(self, plot: PlotName = "cactus", pair: tuple[str, str] | None = None) -> Figure:
        """Return a plot as a matplotlib figure. A scatter compares a ``pair``, or the best two."""
        from tilesat.experiments import plots

        one_of(plot, "plot", get_args(PlotName))
        if plot != "scatter":
            if pair:
                raise InputError("a pair of solvers goes with the scatter plot only")
            return (plots.cactus if plot == "cactus" else plots.size)(self._board)
        if len(self.ranking) < 2:
            raise InputError("a scatter plot needs runs of two solvers")
        return plots.scatter(self._board, *(pair or [score.solver for score in self.ranking[:2]]))

    def html(self) -> str:
        """Return one web page that needs no other file."""
        from tilesat.experiments.page import page

        names: tuple[TableName, ...] = ("ranking", "families", "instances")
        best, *rivals = (score.solver for score in self.ranking)
        return page(
            summary=self.summary,
            disagreements=self.disagreements,
            notes=self.notes,
            families=len(self.families),
            tables={name: self._table(name) for name in names} | {"machines": self._machines()},
            cactus=self.figure("cactus"),
            scatters=[self.figure("scatter", (best, other)) for other in rivals[:_MOST_RIVALS]],
            size=self.figure("size"),
        )

    def save(
        self,
        path: StrPath,
        *,
        table: TableName = "ranking",
        plot: PlotName = "cactus",
        pair: tuple[str, str] | None = None,
    ) -> None:
        """Write the page (.html), a ``table`` (.csv .tex .md) or a ``plot`` (.svg .pdf .png)."""
        suffix = Path(path).suffix.lower()
        one_of(suffix, f"the ending of {path}", (".html", *_TABLE_FORMS, *_PLOT_FORMS))
        if suffix in _PLOT_FORMS:
            from tilesat.experiments.plots import rendered

            write_file(path, rendered(self.figure(plot, pair), suffix[1:]))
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
            "disagreements": [vars(each) for each in self.disagreements],
            "ranking": [vars(score) for score in self.ranking],
            "virtual_best": vars(self.virtual_best),
            "families": {name: list(map(vars, own)) for name, own in self.families.items()},
            "notes": self.notes,
        }

    def __str__(self) -> str:
        parts = [
            "".join(f"DISAGREEMENT on {printable(str(each))}\n" for each in self.disagreements),
            self.summary + "\n",
            self._table("ranking").text(),
            self._table("families").text() if len(self.families) > 1 else "",
            "".join(f"Note: {note}\n" for note in self.notes),
        ]
        return "\n".join(filter(None, parts)).rstrip()

    __repr__ = __str__

    def _table(self, name: TableName) -> Table:
        one_of(name, "table", get_args(TableName))
        table: Table = getattr(self, f"_{name}_table")()
        return table

    def _ranking_table(self) -> Table:
        failures = sorted({word for score in self.ranking for word in score.unsolved})
        rows: list[list[Value]] = [
            [*_cells(score), *(score.unsolved.get(word, 0) for word in failures)]
            for score in self.ranking
        ]
        if len(rows) > 1:
            rows.append([*_cells(self.virtual_best)[:4], *[None] * (2 + len(failures))])
        return Table([*_SCORE_HEADER, *failures], rows)

    def _families_table(self) -> Table:
        rows = [[name, *_cells(score)] for name, own in self.families.items() for score in own]
        return Table(["family", *_SCORE_HEADER], rows, labels=2, keys=(0, 1))

    def _instances_table(self) -> Table:
        """Return each strategy's time, or else its outcome, on each task; hardest first."""
        board = self._board
        solvers = [score.solver for score in self.ranking]
        order = [board.solvers.index(solver) for solver in solvers]
        entries = board.outcomes.copy()
        entries[entries == "answer"] = board.times[entries == "answer"]
        tasks = sorted(
            zip(
                board.times.min(axis=0).tolist(),
                board.tasks,
                entries[order].T.tolist(),
                strict=True,
            ),
            key=lambda task: -task[0],
        )
        rows: list[list[Value]] = [
            [task["instance"], task["family"], task["question"], task["cells"], task["seed"], *own]
            for _, task, own in tasks
        ]
        return Table(["instance", "family", "question", "cells", "seed", *solvers], rows, labels=3)

    def _runs_table(self) -> Table:
        """Return every field of every run, with ``stats`` and the like spread over columns."""
        flat = [dict(_flattened(run.items())) for run in self.runs]
        header = list({field: None for run in flat for field in run})
        rows = [[run.get(field) for field in header] for run in flat]
        return Table(
            header, rows, len(header), keys=(header.index("instance"), header.index("solver"))
        )

    def _machines(self) -> Table:
        def said(facts: dict[str, Any]) -> str:
            return ", ".join(f"{name} {value}" for name, value in facts.items())

        setups = Counter((said(run["machine"]), said(run["versions"])) for run in self.runs)
        rows = [(*setup, runs) for setup, runs in setups.most_common()]
        return Table(["machine", "versions", "runs"], rows, labels=2)

    def _notes(self) -> Iterator[str]:
        for solver, times in self._outdated.items():
            yield f"the code of {solver} has changed, so {times:,} of its runs are left out"
        for solver in self._board.disqualified:
            yield f"{solver} gave a wrong answer, so it ranks below all that gave none"
        if len(limits := {run["timeout"] for run in self.runs}) > 1 and self.timeout < max(limits):
            yield f"some runs had up to {max(limits):g} s, but all are scored at {self.timeout:g} s"
        if missing := sum(score.unsolved.get("missing", 0) for score in self.ranking):
            yield f"{missing:,} of {len(self.runs) + missing:,} runs are missing, so not solved"
        if self._board.clock == "elapsed" and not all(run["cold"] for run in self.runs):
            yield "runs that were not made with --cold shared their start-up, so little of it shows"
        if len(kinds := {str(run["machine"].get("cpu")) for run in self.runs}) > 1:
            yield f"the runs come from {len(kinds)} kinds of processor: {'; '.join(sorted(kinds))}"
        if len(kinds := {str(run["versions"].get("tilesat")) for run in self.runs}) > 1:
            yield f"the runs come from tilesat {' and '.join(sorted(kinds))}"
        for outcome, verb in ("crash", "crashed on"), ("declined", "declined"):
            failed = [run for run in self.runs if run["outcome"] == outcome]
            examples = {run["solver"]: f"{run['instance']}: {run['detail']}" for run in failed}
            for solver, times in Counter(run["solver"] for run in failed).items():
                yield f"{solver} {verb} {times:,}, such as {examples[solver]}"


_SCORE_HEADER = ("solver", "solved", "of", "PAR-2", "unique", "fastest")


def _cells(score: Score) -> list[Value]:
    return [score.solver, score.solved, score.tasks, score.par2, score.unique, score.fastest]


def _flattened(fields: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Value]]:
    for field, value in fields:
        if isinstance(value, dict):
            yield from ((f"{field}.{key}", inner) for key, inner in value.items())
        else:
            yield field, value
