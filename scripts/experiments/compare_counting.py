"""Counting tilings by 3-bars: blocking clauses against search, a model counter and the DP."""

from comparing import experiment, read_options, show, show_rows

BOARDS = ["6x6", "6x9", "9x9", "9x12", "12x12", "15x15"]
SOLVERS = ["sat", "cpsat", "ganak", "dlx", "profile"]

options = read_options(__doc__, timeout=8)
report = experiment("counting", BOARDS, SOLVERS, options, pieces="I3", question="count")
counts = {}
times = {}
for run in report.runs:
    board = run["instance"]
    if run["count"] is None:
        times[board, run["solver"]] = run["outcome"]
    else:
        times[board, run["solver"]] = f"{run['seconds']:.3f}"
        counts[board] = f"{int(run['count']):,}"

rows = []
for board in BOARDS:
    rows.append([board, counts.get(board, "?"), *(times[board, solver] for solver in SOLVERS)])
show(report)
show_rows(["board", "tilings", *SOLVERS], rows)
