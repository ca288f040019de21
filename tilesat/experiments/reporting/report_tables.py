"""The tables of a report."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from tilesat.errors import shortened
from tilesat.experiments.analysis.growth import Growth
from tilesat.experiments.analysis.inference import Comparison
from tilesat.experiments.analysis.scores import Score, Scoreboard
from tilesat.experiments.running.records import Record, is_starved, task_of
from tilesat.tables import Table, Value

_SCORE_HEADER = ("solver", "solved", "of", "PAR-2", "low", "high", "unique", "fastest")
_GAPS = ("gap", "primal gap")


def ranking(scores: list[Score], virtual_best: Score) -> Table:
    """Return each score, with a column for each way to fail."""
    failures = sorted({word for score in scores for word in score.unsolved})
    gaps = scores[0].gap is not None
    rows = [[*_cells(s, gaps), *(s.unsolved.get(word, 0) for word in failures)] for s in scores]
    if len(rows) > 1:
        rows.append([*_cells(virtual_best, False)[:6], *[None] * (len(rows[0]) - 6)])
    return Table([*_SCORE_HEADER, *_GAPS * gaps, *failures], rows)


def families(rankings: dict[str, list[Score]]) -> Table:
    """Return the scores in each family."""
    gaps = any(own[0].gap is not None for own in rankings.values())
    rows = [[name, *_cells(score, gaps)] for name, own in rankings.items() for score in own]
    return Table(
        ["family", *_SCORE_HEADER, *_GAPS * gaps], rows, text_columns=2, key_columns=(0, 1)
    )


def _cells(score: Score, gaps: bool) -> list[Value]:
    counts = score.solver, score.solved, score.tasks
    more = score.unique, score.fastest, *(score.gap, score.primal_gap) * gaps
    return [*counts, score.par2, *(score.interval or (None, None)), *more]


def comparisons(pairs: list[Comparison]) -> Table:
    """Return each ratio of PAR-2, with its interval and its test."""
    rows: list[list[Value]] = [
        [c.a, c.b, replace(c, a="a", b="b").verdict, c.ratio, *c.interval, c.p] for c in pairs
    ]
    return Table(
        ["a", "b", "verdict", "a / b", "low", "high", "p"], rows, text_columns=3, key_columns=(0, 1)
    )


def growth(fits: list[Growth]) -> Table:
    """Return each growth rate, in doublings of the cost for one more of its variable."""
    rows: list[list[Value]] = [
        [g.family, g.solver, g.variable, g.rate, *g.interval, g.runs, g.cut_off] for g in fits
    ]
    header = ["family", "solver", "by", "rate", "low", "high", "runs", "cut off"]
    return Table(header, rows, text_columns=3, key_columns=(0, 1))


def instances(board: Scoreboard, solvers: list[str]) -> Table:
    """Return each task's answer, and each strategy's cost or else its outcome; hardest first."""
    entries = board.outcomes.copy()
    solved = board.costs[entries == "answer"]
    entries[entries == "answer"] = [*map(int, solved)] if board.least == 1 else solved
    own = entries[[*map(board.row, solvers)]].T.tolist()
    rows: list[list[Value]] = []
    for t in (-board.costs.min(axis=0)).argsort(kind="stable").tolist():
        task = board.tasks[t]
        names = task["instance"], task["family"], task_of(task)[1], shortened(board.answers[t])
        rows.append([*names, task["cells"], task["seed"], *own[t]])
    header = ["instance", "family", "question", "answer", "cells", "seed", *solvers]
    return Table(header, rows, text_columns=4)


def runs(records: list[Record]) -> Table:
    """Return every field of every run, with ``stats`` and the like spread over columns."""
    flat = [dict(_flattened(run.items()), starved=is_starved(run)) for run in records]
    header = list({field: None for run in flat for field in run})
    rows = [[run.get(field) for field in header] for run in flat]
    return Table(
        header, rows, len(header), key_columns=(header.index("instance"), header.index("solver"))
    )


def _flattened(fields: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Value]]:
    for field, value in fields:
        if isinstance(value, dict):
            yield from ((f"{field}.{key}", inner) for key, inner in value.items())
        else:
            yield field, value


def machines(records: list[Record]) -> Table:
    """Return where the runs were made."""

    def said(facts: dict[str, Any]) -> str:
        return ", ".join(f"{name} {value}" for name, value in facts.items())

    setups = Counter((said(run["machine"]), said(run["versions"])) for run in records)
    rows = [(*setup, n) for setup, n in setups.most_common()]
    return Table(["machine", "versions", "runs"], rows, text_columns=2)
