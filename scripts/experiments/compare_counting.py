"""Counting tilings by 3-bars: blocking clauses against search, a model counter and the DP."""

from comparing import experiment, read_options, show, show_rows

BOARDS = ["6x6", "6x9", "9x9", "9x12", "12x12", "15x15"]
SOLVERS = ["sat", "cpsat", "ganak", "dlx", "profile"]

options = read_options(__doc__, timeout=8)
report = experiment("counting", BOARDS, SOLVERS, options, pieces="I3", question="count")
counts = {run["instance"]: f"{int(run['count']):,}" for run in report.runs if run["count"]}
times = {
    (run["instance"], run["solver"]): f"{run['seconds']:.3f}" if run["count"] else run["outcome"]
    for run in report.runs
}
show(report)
show_rows(
    ["board", "tilings", *SOLVERS],
    [[board, counts.get(board, "?"), *(times[board, s] for s in SOLVERS)] for board in BOARDS],
)
