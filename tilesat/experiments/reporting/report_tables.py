"""The tables of a report: which columns each has, and what goes into its rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tilesat.errors import shortened
from tilesat.experiments.analysis.growth import Growth
from tilesat.experiments.analysis.hardness import Predictor
from tilesat.experiments.analysis.inference import LEVEL, STARVED, Comparison
from tilesat.experiments.analysis.portfolio import Contribution, Portfolio
from tilesat.experiments.analysis.qualities import QUALITIES
from tilesat.experiments.analysis.scoreboard import Scoreboard, question_of
from tilesat.experiments.analysis.scores import Score
from tilesat.experiments.analysis.selector import Selector
from tilesat.experiments.reporting.layout import INTERVAL, SOLVED, Aside, Cell, Layout
from tilesat.experiments.running.records import CUT_OFF, Record, is_starved
from tilesat.tables import Rough, Share

#: A lower bound is written out up to so many digits.
_LONGEST_BOUND = 12


def ranking(scores: list[Score], virtual_best: Score) -> Layout:
    """Return each score, with a column for each quality and each way to fail."""
    failures = sorted({outcome for score in scores for outcome in score.unsolved})
    qualities = [name for name in QUALITIES if any(vars(s)[name] is not None for s in scores)]
    header = ["solver", "solved", "of", "PAR-2", "unique", "fastest"]
    first_quality = len(header)
    header += [name.replace("_", " ") for name in qualities] + failures
    rows = []
    for score in scores:
        own_qualities = [vars(score)[name] for name in qualities]
        failure_counts = [score.unsolved.get(outcome, 0) for outcome in failures]
        rows.append(
            [*_par2_cells(score), score.unique, score.fastest, *own_qualities, *failure_counts]
        )
    contenders = [row for row, score in enumerate(scores) if "wrong" not in score.unsolved]
    bold = _best(rows, [1], max, contenders)
    bold |= _best(rows, [3, *range(first_quality, first_quality + len(qualities))], min, contenders)
    if len(scores) > 1:
        cells = _par2_cells(virtual_best)
        rows.append([*cells, *[None] * (len(header) - len(cells))])
    return Layout(header, rows, asides={3: INTERVAL}, bold=bold)


def _par2_cells(score: Score) -> list[Cell]:
    low, high = score.interval or (None, None)
    return [score.solver, score.solved, score.tasks, (score.par2, low, high)]


def _best(
    rows: Sequence[Sequence[Cell]], columns: Sequence[int], pick: Any, contenders: Sequence[int]
) -> set[tuple[int, int]]:
    """Return the cells that ``pick`` takes from each of some columns, unless all rows tie there."""
    best = set()
    for column in columns:
        cells = {row: rows[row][column] for row in contenders if rows[row][column] is not None}
        values = {row: cell[0] if isinstance(cell, tuple) else cell for row, cell in cells.items()}
        if len(set(values.values())) > 1:
            best |= {(row, column) for row in values if values[row] == pick(values.values())}
    return best


def families(rankings: dict[str, list[Score]], solvers: list[str], wrong: list[str]) -> Layout:
    """Return each strategy's PAR-2 in each family, with the number of tasks that it solved."""
    by_solver = [{score.solver: score for score in scores} for scores in rankings.values()]
    rows: list[list[Cell]] = []
    for solver in solvers:
        scores = [in_family[solver] for in_family in by_solver]
        rows.append([solver, *((score.par2, score.solved, score.tasks) for score in scores)])
    columns = range(1, len(rankings) + 1)
    contenders = [row for row, solver in enumerate(solvers) if solver not in wrong]
    return Layout(
        ["PAR-2 (solved)", *rankings],
        rows,
        asides=dict.fromkeys(columns, SOLVED),
        bold=_best(rows, columns, min, contenders),
        is_matrix=True,
    )


def comparisons(pairs: list[Comparison], solvers: list[str]) -> Layout:
    """Return the pairs among some strategies as a matrix.

    Above the diagonal is the ratio of the row's PAR-2 to the column's, and below it is that p.
    """
    place = {solver: at for at, solver in enumerate(solvers)}
    rows: list[list[Cell]] = [[solver, *[None] * len(solvers)] for solver in solvers]
    bold = set()
    for pair in pairs:
        if pair.a in place and pair.b in place:
            a, b = place[pair.a], place[pair.b]
            rows[a][1 + b] = tuple(map(_rough, (pair.ratio, *pair.interval)))
            rows[b][1 + a] = _p_in_words(pair.p) + (", starved" if pair.obstacle == STARVED else "")
            if pair.p < LEVEL:
                bold.add((a, 1 + b))
    asides = dict.fromkeys(range(1, len(solvers) + 1), INTERVAL)
    return Layout(["row / column", *solvers], rows, asides=asides, bold=bold, is_matrix=True)


def numbered(matrix: Layout) -> Layout:
    """Return a square matrix with numbers for headings, which its rows' names explain."""
    numbers = [f"({number})" for number in range(1, len(matrix.rows) + 1)]
    rows = [[f"{n} {name}", *cells] for n, (name, *cells) in zip(numbers, matrix.rows, strict=True)]
    return replace(matrix, header=[matrix.header[0], *numbers], rows=rows)


def _rough(ratio: float | None) -> Rough | None:
    return None if ratio is None else Rough(ratio)


def _p_in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def comparisons_in_full(pairs: list[Comparison], solvers: list[str]) -> Layout:
    """Return the pairs as a matrix of numbers alone, on both sides of the diagonal."""
    cells: dict[tuple[str, str], Cell] = {}
    for pair in pairs:
        low, high = pair.interval
        cells[pair.a, pair.b] = (pair.ratio, low, high, pair.p)
        cells[pair.b, pair.a] = (*map(_inverse, (pair.ratio, high, low)), pair.p)
    rows = [[a, *(cells.get((a, b)) for b in solvers)] for a in solvers]
    asides = dict.fromkeys(range(1, len(solvers) + 1), Aside(("low", "high", "p"), str))
    return Layout(["row / column", *solvers], rows, asides=asides, is_matrix=True)


def _inverse(ratio: float | None) -> float | None:
    return 1 / ratio if ratio else None


def growth(fits: list[Growth]) -> Layout:
    """Return each growth rate, in doublings of the cost per unit of size or per cell."""
    rows: list[list[Cell]] = [
        [fit.family, fit.solver, fit.variable, (fit.rate, *fit.interval), fit.runs, fit.cut_off]
        for fit in fits
    ]
    header = ["family", "solver", "by", "rate", "runs", "cut off"]
    return Layout(header, rows, text_columns=3, key_columns=(0, 1), asides={3: INTERVAL})


def portfolio(contributions: list[Contribution], scores: list[Score]) -> Layout:
    """Return each strategy's own PAR-2, and what it adds to the others."""
    par2 = {score.solver: score.par2 for score in scores}
    rows: list[list[Cell]] = [
        [each.solver, par2[each.solver], each.marginal, each.shapley] for each in contributions
    ]
    every = range(len(rows))
    bold = _best(rows, [1], min, every) | _best(rows, [2, 3], max, every)
    return Layout(["solver", "PAR-2", "marginal", "Shapley"], rows, bold=bold)


def best_portfolios(portfolios: list[Portfolio]) -> Layout:
    """Return the best portfolio for each number of cores."""
    rows: list[list[Cell]] = []
    for each in portfolios:
        members = " + ".join(each.solvers)
        words = members if each.proved else f"{members} (by greedy search)"
        rows.append([words, len(each.solvers), each.par2])
    return Layout(["portfolio", "cores", "PAR-2"], rows)


def features(predictors: list[Predictor]) -> Layout:
    """Return how well each feature predicts the cost."""
    rows: list[list[Cell]] = []
    for each in predictors:
        shares = [None if x is None else Share(x) for x in (each.r2, each.rho, each.rho_within)]
        rows.append([each.feature, *shares, each.instances, each.seconds])
    header = ["feature", "explained", "correlation", "within size", "instances", "seconds"]
    return Layout(header, rows, bold=_best(rows, [1], max, range(len(rows))))


def selector(found: Selector) -> Layout:
    """Return the PAR-2 of each way to pick a strategy."""
    rows: list[list[Cell]] = [
        ["the single best", found.single_best, None, None],
        ["by features", found.par2, (found.ratio, *found.interval), _p_in_words(found.p)],
        ["by features, with their cost", found.with_features, None, None],
        ["the best for each instance", found.oracle, None, None],
    ]
    known = [row for row in rows if row[1] is not None]
    return Layout(["choice", "PAR-2", "ratio", "test"], known, asides={2: INTERVAL})


def instances(board: Scoreboard, solvers: list[str]) -> Layout:
    """Return each task's answer, and each strategy's cost or else its outcome; hardest first."""
    is_solved = board.outcomes == "answer"
    costs = board.costs[is_solved].tolist()
    entries = board.outcomes.copy()
    entries[is_solved] = [int(cost) for cost in costs] if board.scale.is_whole else costs
    if "shortfall" in board.qualities:
        for cell in zip(*(board.qualities["shortfall"] < 1).nonzero(), strict=True):
            entries[cell] = _bound_in_words(board.runs[cell]) or entries[cell]
    in_order = entries[[board.row(solver) for solver in solvers]]
    entries_of_task = in_order.T.tolist()

    # A task's hardness is the least cost of any strategy, which is infinite if none solved it.
    hardest_first = (-board.costs.min(axis=0)).argsort(kind="stable")
    rows: list[list[Cell]] = []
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
    return Layout(header, rows, text_columns=4)


def _bound_in_words(run: Record) -> str | None:
    bound = run["at_least"]
    if bound is None or run["outcome"] not in CUT_OFF:
        return None
    if len(bound) > _LONGEST_BOUND:
        bound = f"{bound[0]}.{bound[1:3]}e{len(bound) - 1}"
    return f"at least {bound}"


def runs(records: list[Record]) -> Layout:
    """Return every field of every run, with ``stats`` and the like spread over columns."""
    flat_runs = [_flattened(run) for run in records]
    header = list(dict.fromkeys(field for run in flat_runs for field in run))
    rows = [[run.get(field) for field in header] for run in flat_runs]
    key_columns = header.index("instance"), header.index("solver")
    return Layout(header, rows, text_columns=len(header), key_columns=key_columns)


def _flattened(run: Record) -> dict[str, Any]:
    flat = {}
    for field, value in run.items():
        if field in ("plan", "progress"):  # These are lists, for which a table has no room.
            continue
        if isinstance(value, dict):
            flat.update({f"{field}.{key}": inner for key, inner in value.items()})
        else:
            flat[field] = value
    flat["starved"] = is_starved(run)
    return flat


def machines(records: list[Record]) -> Layout:
    """Return where the runs were made."""
    setups = Counter((_in_words(run["machine"]), _in_words(run["versions"])) for run in records)
    rows = [(machine, versions, count) for (machine, versions), count in setups.most_common()]
    return Layout(["machine", "versions", "runs"], rows, text_columns=2)


def _in_words(facts: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in facts.items())
