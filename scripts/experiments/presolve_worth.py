"""What presolve is worth to a SAT solver, and its two early exits to backtracking."""

from comparing import experiment, read_options, show, show_by_family

import tilesat


def members(*families):
    return [tilesat.generate(family, size, seed) for family, size in families for seed in (1, 2, 3)]


options = read_options(__doc__, timeout=3)

instances = members(("planted", 36), ("spaced", 30), ("uniform", 30), ("hole-free", 90))
instances += [tilesat.generate("mutilated", size) for size in (12, 15, 18)]
presolve = experiment("presolve", instances, "sat:presolve={on,off}", options)
show(presolve, "ranking")
show_by_family(presolve)

instances = members(("planted", 21), ("spaced", 21), ("twisted", 36), ("hole-free", 60))
early_exit = experiment(
    "early-exit", instances, "backtrack:early_exit={on,off},kenyon={on,off}", options
)
show(early_exit, "ranking")
show_by_family(early_exit)
