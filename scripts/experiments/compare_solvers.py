"""SAT against CP-SAT, dancing links, the profile DP and backtracking, on the hard suite."""

from comparing import experiment, pictures, read_options, show, show_by_family

import tilesat

SOLVERS = ["sat:cadical195", "cpsat:linearization_level=2", "dlx", "profile", "backtrack", "auto"]

options = read_options(__doc__, timeout=3)
report = experiment("solvers", tilesat.generators.suite(), SOLVERS, options)
show(report, "ranking")
show_by_family(report)
report.save(pictures(options) / "cactus.svg")
