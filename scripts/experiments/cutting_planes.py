"""A plug-in for Exact, a cutting-planes solver, which gets the cover equations as they are.

It needs the extra `peers`. Every setting of Exact's has its default.
"""

import numpy as np

import tilesat


class CuttingPlanes(tilesat.Solver):
    name = "exact"
    summary = "the pseudo-Boolean solver Exact, on one equation for each cell"
    questions = frozenset({"solve"})

    def why_not(self, instance, question):
        if instance.board.optional or not all(piece.unlimited for piece in instance.pieces):
            return "it takes neither optional cells nor piece counts"
        return None

    def solve(self, instance, question, run):
        import exact

        cover = tilesat.placements(instance)
        solver = exact.Exact()
        names = [f"x{option}" for option in range(cover.n_options)]
        for name in names:
            solver.addVariable(name)
        start, options = cover.by_item
        for on_one_cell in np.split(options, start[1:-1]):
            terms = [(1, names[option]) for option in on_one_cell]
            solver.addConstraint(terms, True, 1, True, 1)
        solver.runFull(optimize=False)
        if not solver.hasSolution():
            return tilesat.Untileable("Exact found that the cover equations have no solution.")
        return cover.tiling(np.flatnonzero(solver.getLastSolutionFor(names)))
