"""The tables of a report: which columns each has, and what goes into its rows."""

from collections import Counter
from dataclasses import replace
from typing import Any

from tilesat.errors import shortened
from tilesat.experiments.analysis.growth import Growth
from tilesat.experiments.analysis.inference import Comparison
from tilesat.experiments.analysis.scoreboard import Scoreboard, question_of
from tilesat.experiments.analysis.scores import Score
from tilesat.experiments.running.records import Record, is_starved
from tilesat.tables import Table, Value


def ranking(scores: list[Score], virtual_best: Score) -> Table:
    """Return each score, with a column for each way to fail."""
    failures = sorted({outcome for score in scores for outcome in score.unsolved})
    with_gaps = scores[0].gap is not None
    header = [*_score_header(with_gaps=with_gaps), *failures]
    rows = []
    for score in scores:
        failure_counts = [score.unsolved.get(outcome, 0) for outcome in failures]
        rows.append([*_score_cells(score, with_gaps=with_gaps), *failure_counts])
    if len(scores) > 1:
        cells = _par2_cells(virtual_best)
        blanks = [None] * (len(header) - len(cells))
        rows.append([*cells, *blanks])
    return Table(header, rows)


def families(rankings: dict[str, list[Score]]) -> Table:
    """Return the scores in each family."""
    with_gaps = any(scores[0].gap is not None for scores in rankings.values())
    rows = []
    for family, scores in rankings.items():
        rows += [[family, *_score_cells(score, with_gaps=with_gaps)] for score in scores]
    header = ["family", *_score_header(with_gaps=with_gaps)]
    return Table(header, rows, text_columns=2, key_columns=(0, 1))


def _score_header(*, with_gaps: bool) -> list[str]:
    header = ["solver", "solved", "of", "PAR-2", "low", "high", "unique", "fastest"]
    if with_gaps:
        header += ["gap", "primal gap"]
    return header


def _score_cells(score: Score, *, with_gaps: bool) -> list[Value]:
    cells = [*_par2_cells(score), score.unique, score.fastest]
    if with_gaps:
        cells += [score.gap, score.primal_gap]
    return cells


def _par2_cells(score: Score) -> list[Value]:
    low, high = score.interval or (None, None)
    return [score.solver, score.solved, score.tasks, score.par2, low, high]


def comparisons(pairs: list[Comparison]) -> Table:
    """Return each ratio of PAR-2, with its interval and its test."""
    rows: list[list[Value]] = []
    for pair in pairs:
        # "a is better" names a column, and is shorter than a strategy's name.
        verdict = replace(pair, a="a", b="b").verdict
        rows.append([pair.a, pair.b, verdict, pair.ratio, *pair.interval, pair.p])
    header = ["a", "b", "verdict", "a / b", "low", "high", "p"]
    return Table(header, rows, text_columns=3, key_columns=(0, 1))


def growth(fits: list[Growth]) -> Table:
    """Return each growth rate, in doublings of the cost per unit of size or per cell."""
    rows: list[list[Value]] = [
        [fit.family, fit.solver, fit.variable, fit.rate, *fit.interval, fit.runs, fit.cut_off]
        for fit in fits
    ]
    header = ["family", "solver", "by", "rate", "low", "high", "runs", "cut off"]
    return Table(header, rows, text_columns=3, key_columns=(0, 1))


def instances(board: Scoreboard, solvers: list[str]) -> Table:
    """Return each task's answer, and each strategy's cost or else its outcome; hardest first."""
    is_solved = board.outcomes == "answer"
    costs = board.costs[is_solved].tolist()
    entries = board.outcomes.copy()
    entries[is_solved] = [int(cost) for cost in costs] if board.scale.is_whole else costs
    in_order = entries[[board.row(solver) for solver in solvers]]
    entries_of_task = in_order.T.tolist()

    # A task's hardness is the least cost of any strategy, which is infinite if none solved it.
    hardest_first = (-board.costs.min(axis=0)).argsort(kind="stable")
    rows: list[list[Value]] = []
    for column in hardest_first.tolist():
        task = board.tasks[column]
        words = (
            task["instance"],
            task["family"],
            question_of(task),
            shortened(board.answers[column]),
        )
        rows.append([*words, task["cells"], task["seed"], *entries_of_task[column]])
    header = ["instance", "family", "question", "answer", "cells", "seed", *solvers]
    return Table(header, rows, text_columns=4)


def runs(records: list[Record]) -> Table:
    """Return every field of every run, with ``stats`` and the like spread over columns."""
    flat_runs = [_flattened(run) for run in records]
    header = list(dict.fromkeys(field for run in flat_runs for field in run))
    rows = [[run.get(field) for field in header] for run in flat_runs]
    key_columns = header.index("instance"), header.index("solver")
    return Table(header, rows, text_columns=len(header), key_columns=key_columns)


def _flattened(run: Record) -> dict[str, Any]:
    flat = {}
    for field, value in run.items():
        if isinstance(value, dict):
            flat.update({f"{field}.{key}": inner for key, inner in value.items()})
        else:
            flat[field] = value
    flat["starved"] = is_starved(run)
    return flat


def machines(records: list[Record]) -> Table:
    """Return where the runs were made."""
    setups = Counter((_in_words(run["machine"]), _in_words(run["versions"])) for run in records)
    rows = [(machine, versions, count) for (machine, versions), count in setups.most_common()]
    return Table(["machine", "versions", "runs"], rows, text_columns=2)


def _in_words(facts: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in facts.items())
