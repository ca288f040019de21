"""SAT against CP-SAT, dancing links, the profile DP and backtracking, on the hard suite."""

from comparing import ROOT, experiment, read_options, show, show_by_family

import tilesat

SOLVERS = ["sat:cadical195", "cpsat:linearization_level=2", "dlx", "profile", "backtrack", "auto"]

options = read_options(__doc__, timeout=5)
report = experiment("solvers", tilesat.generators.suite(), SOLVERS, options)
show(report, "ranking")
show_by_family(report)
pictures = ROOT / "docs" / "img" if options.results == ROOT / "results" else options.results
pictures.mkdir(exist_ok=True)
report.save(pictures / "cactus.svg")
