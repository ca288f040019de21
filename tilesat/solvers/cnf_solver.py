"""What the solvers that work on the CNF share."""

from tilesat.encodings.cnf import ENCODINGS, Cnf, encode
from tilesat.encodings.cover import ExactCover
from tilesat.solvers import Run, Setting, Solver

CNF_SETTINGS = {
    "encoding": Setting(
        "pairwise", "how to say that a cell has at most one piece", ENCODINGS, noun="encoding"
    ),
    "count_encoding": Setting(
        "", "how to say piece counts; left out, it follows encoding", ENCODINGS, noun="encoding"
    ),
}


def cnf_of(solver: Solver, cover: ExactCover, run: Run) -> Cnf:
    """Return the formula that a solver's `CNF_SETTINGS` ask for, and record its size."""
    with run.encoding():
        cnf = encode(cover, solver.settings["encoding"], solver.settings["count_encoding"])
    run.record(variables=cnf.n_variables, clauses=cnf.n_clauses)
    return cnf
