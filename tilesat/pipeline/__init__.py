"""One question from start to end: presolve, dispatch to a solver, symmetry and checking."""
