"""What a reader should know before trusting the scores."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from tilesat.errors import shortened
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.analysis.scores import Score, statistic
from tilesat.experiments.analysis.selection import Selection
from tilesat.experiments.running.records import Record, is_starved

#: With fewer instances, or seeds of one instance, the statistics say little.
_SMALL_SAMPLE = 10
#: A list of strategies is cut to so many characters.
_LIST_WIDTH = 200
#: What a strategy did, for each outcome that a note gives an example of.
_FAILURE_VERBS = {"crash": "crashed on", "declined": "declined"}


def left_out(selection: Selection, board: Scoreboard, scored: list[Record]) -> Iterator[str]:
    """Yield a note for each strategy that has runs in the log which are not ``scored``."""
    for solver, count in selection.outdated.items():
        yield f"the code of {solver} has changed, so {count:,} of its runs are left out"
    for solver in sorted(_solvers(selection.runs) - _solvers(scored)):
        yield f"{solver} logged no {board.metric}, so it is left out"


def caveats(runs: list[Record], board: Scoreboard, ranking: list[Score]) -> Iterator[str]:
    """Yield the notes about the runs that are scored."""
    for solver in board.disqualified:
        yield f"{solver} gave a wrong answer, so it ranks below all that gave none"
    longest = max(run["timeout"] for run in runs)
    if board.timeout < longest and any(run["timeout"] != longest for run in runs):
        yield f"some runs had up to {longest:g} s, but all are scored at {board.timeout:g} s"
    yield from _about_starving(runs)
    yield from _about_clocks(runs, board)
    yield from _about_budgets(runs, board)
    if missing := sum(score.unsolved.get("missing", 0) for score in ranking):
        yield f"{missing:,} of {len(runs) + missing:,} runs are missing, so not solved"
    if board.clock == "elapsed" and not all(run["cold"] for run in runs):
        yield "runs that were not made with --cold shared their start-up, so little of it shows"
    processors = sorted({str(run["machine"].get("cpu")) for run in runs})
    if len(processors) > 1:
        yield f"the runs come from {len(processors)} kinds of processor: {'; '.join(processors)}"
    yield from _about_versions(runs)
    yield from _about_failures(runs)
    if len(ranking) > 1 and board.sample_size < _SMALL_SAMPLE:
        few = f"fewer than {_SMALL_SAMPLE} {board.sampled_noun}"
        yield f"with {few}, intervals are rough and tests are weak"


def _about_starving(runs: list[Record]) -> Iterator[str]:
    shares_of_core = defaultdict(list)
    for run in runs:
        if is_starved(run):
            shares_of_core[run["solver"]].append((run["cpu_seconds"] or 0) / run["seconds"])
    for solver, shares in shares_of_core.items():
        noun = "run" if len(shares) == 1 else "runs"
        yield (
            f"{solver} was starved of CPU in {len(shares):,} {noun}, "
            f"with as little as {min(shares):.0%} of a core"
        )
    if shares_of_core and any(run["limit_by"] != "cpu" for run in runs):
        yield "on a busy machine, use bench --limit-by cpu, which redoes the time-outs"


def _about_clocks(runs: list[Record], board: Scoreboard) -> Iterator[str]:
    """Say so, if a limit on CPU time and the clock that is scored do not go together."""
    limited_by_cpu = [run["limit_by"] == "cpu" for run in runs]
    if not any(limited_by_cpu):
        return
    if board.clock == "cpu_seconds":
        if not all(limited_by_cpu):
            yield "some runs were limited by the wall clock, but all are scored by CPU time"
    elif not board.metric:
        yield "the limit counted CPU time, which --clock cpu_seconds scores by"


def _about_budgets(runs: list[Record], board: Scoreboard) -> Iterator[str]:
    budgeted = [run for run in runs if run["conflict_limit"]]
    out_of_budget = [run for run in budgeted if run["outcome"] == "budget"]
    if out_of_budget and board.metric != "conflicts":
        yield "a budget of conflicts ended some runs, and --metric conflicts scores by those"
    # A solver that neither ran out of its budget nor logged conflicts may have ignored the budget.
    counting = [run for run in budgeted if statistic(run, "conflicts") is not None]
    for solver in sorted(_solvers(budgeted) - _solvers(out_of_budget) - _solvers(counting)):
        yield f"{solver} logged no conflicts, so their budget may not have held it"
    limit = board.scale.limit
    # Runs that another limit, such as time, ended before they had used the metric's whole limit.
    early = np.count_nonzero(board.reached < limit)
    if board.metric and early:
        yield f"{early:,} unsolved runs were cut off short of {limit:,.0f} {board.metric}"


def _about_versions(runs: list[Record]) -> Iterator[str]:
    """Name each library or program that the runs had in more than one version."""
    # For each library, and each of its versions, the strategies that ran with it.
    users: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    one_of_each_kind = {(run["solver"], repr(run["versions"])): run for run in runs}
    for run in one_of_each_kind.values():
        for library, version in run["versions"].items():
            users[library][str(version)].add(run["solver"])
    for library, by_version in users.items():
        if len(by_version) == 1:
            continue
        note = f"the runs come from {library} {' and '.join(sorted(by_version))}"
        versions_used = Counter(solver for solvers in by_version.values() for solver in solvers)
        mixing = sorted(solver for solver, count in versions_used.items() if count > 1)
        if mixing:
            note += f", and those of {shortened('; '.join(mixing), _LIST_WIDTH)} mix these versions"
        yield note


def _about_failures(runs: list[Record]) -> Iterator[str]:
    for outcome, verb in _FAILURE_VERBS.items():
        failures = defaultdict(list)
        for run in runs:
            if run["outcome"] == outcome:
                failures[run["solver"]].append(run)
        for solver, failed in failures.items():
            last = failed[-1]
            yield f"{solver} {verb} {len(failed):,}, such as {last['instance']}: {last['detail']}"


def _solvers(runs: list[Record]) -> set[str]:
    return {run["solver"] for run in runs}
