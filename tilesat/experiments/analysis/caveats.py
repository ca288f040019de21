"""What a reader should know before trusting the scores."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from tilesat.errors import shortened
from tilesat.experiments.analysis.scores import Score, Scoreboard, statistic
from tilesat.experiments.running.records import Record, is_starved

_FEW_INSTANCES = 10


def caveats(runs: list[Record], board: Scoreboard, ranking: list[Score]) -> Iterator[str]:
    """Yield the notes of a report."""
    for solver in board.disqualified:
        yield f"{solver} gave a wrong answer, so it ranks below all that gave none"
    yield from _about_limits(runs, board)
    if missing := sum(score.unsolved.get("missing", 0) for score in ranking):
        yield f"{missing:,} of {len(runs) + missing:,} runs are missing, so not solved"
    if board.clock == "elapsed" and not all(run["cold"] for run in runs):
        yield "runs that were not made with --cold shared their start-up, so little of it shows"
    if len(kinds := {str(run["machine"].get("cpu")) for run in runs}) > 1:
        yield f"the runs come from {len(kinds)} kinds of processor: {'; '.join(sorted(kinds))}"
    yield from _about_versions(runs)
    for outcome, verb in ("crash", "crashed on"), ("declined", "declined"):
        failed = [run for run in runs if run["outcome"] == outcome]
        examples = {run["solver"]: f"{run['instance']}: {run['detail']}" for run in failed}
        for solver, times in Counter(run["solver"] for run in failed).items():
            yield f"{solver} {verb} {times:,}, such as {examples[solver]}"
    if len(ranking) > 1 and board.n_instances < _FEW_INSTANCES:
        yield f"with fewer than {_FEW_INSTANCES} instances, intervals are rough and tests are weak"


def _about_versions(runs: list[Record]) -> Iterator[str]:
    """Name each library or program that the runs had in more than one version."""
    users: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for run in runs:
        for name, version in run["versions"].items():
            users[name][str(version)].add(run["solver"])
    for name, by_version in users.items():
        if len(by_version) == 1:
            continue
        times = Counter(solver for solvers in by_version.values() for solver in solvers)
        mixed = sorted(solver for solver in times if times[solver] > 1)
        note = f"the runs come from {name} {' and '.join(sorted(by_version))}"
        yield (
            f"{note}, and those of {shortened('; '.join(mixed), 200)} mix these versions"
            if mixed
            else note
        )


def _about_limits(runs: list[Record], board: Scoreboard) -> Iterator[str]:
    if len(limits := {run["timeout"] for run in runs}) > 1 and board.timeout < max(limits):
        yield f"some runs had up to {max(limits):g} s, but all are scored at {board.timeout:g} s"
    shares = defaultdict(list)
    for run in filter(is_starved, runs):
        shares[run["solver"]].append((run["cpu_seconds"] or 0) / run["seconds"])
    for solver, own in shares.items():
        yield (
            f"{solver} was starved of CPU in {len(own):,} run{'s' * (len(own) > 1)}, "
            f"with as little as {min(own):.0%} of a core"
        )
    by_cpu = [run["limit_by"] == "cpu" for run in runs]
    if shares and not all(by_cpu):
        yield "on a busy machine, use bench --limit-by cpu, which redoes the time-outs"
    if any(by_cpu) and not all(by_cpu) and board.clock == "cpu_seconds":
        yield "some runs were limited by the wall clock, but all are scored by CPU time"
    if any(by_cpu) and board.clock != "cpu_seconds" and not board.metric:
        yield "the limit counted CPU time, which --clock cpu_seconds scores by"
    budgeted = [run for run in runs if run["conflict_limit"]]
    if board.metric != "conflicts" and any(run["outcome"] == "budget" for run in budgeted):
        yield "a budget of conflicts ended some runs, and --metric conflicts scores by those"
    bound = [
        r for r in budgeted if r["outcome"] == "budget" or statistic(r, "conflicts") is not None
    ]
    for solver in sorted({run["solver"] for run in budgeted} - {run["solver"] for run in bound}):
        yield f"{solver} logged no conflicts, so their budget may not have held it"
    if board.metric and (early := np.count_nonzero(board.reached < board.limit)):
        yield f"{early:,} unsolved runs were cut off short of {board.limit:,.0f} {board.metric}"
