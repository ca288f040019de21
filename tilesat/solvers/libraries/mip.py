"""HiGHS, by way of SciPy, on the 0-1 linear program."""

import math
from functools import partial
from typing import ClassVar

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

from tilesat.cover.exact_cover import ExactCover
from tilesat.encodings.linear import Row, linear_program
from tilesat.encodings.shuffling import Shuffle
from tilesat.errors import Declined
from tilesat.model import Array, Untileable
from tilesat.model.arrays import starts_of
from tilesat.runtime.run import Run
from tilesat.runtime.threads import in_own_thread
from tilesat.settings import Setting
from tilesat.solvers.bases.cover import CoverSolver

#: The greatest cost of an option, in units of the costs' common divisor. HiGHS counts a value
#: within 1e-6 of an integer as that integer, so a greater cost could hide a whole unit.
_DEAREST = 10**5
#: Two of SciPy's statuses.
_OPTIMAL = 0
_INFEASIBLE = 2


class Mip(CoverSolver):
    """Packings are checked, but a claim of optimality or infeasibility rests on floating point."""

    name = "mip"
    summary = "branch and cut (HiGHS) on the 0-1 linear program, in floating point"
    questions = frozenset({"solve", "optimize"})
    takes_colours = True
    features = frozenset()
    defaults: ClassVar = {"simplify": Setting(True, "use the presolve of HiGHS")}

    def solution(self, cover: ExactCover, run: Run) -> Array | Untileable:
        with run.encoding():
            program = linear_program(cover)
            shuffle = Shuffle(program.n_variables, run.seed)
            n, rows = shuffle.program(program)
        run.record(variables=n, constraints=len(rows))
        costs = cover.costs
        unit = math.gcd(*costs) or 1
        if max(map(abs, costs), default=0) > _DEAREST * unit:
            raise Declined("the weights are too large for its floating-point arithmetic")
        # Variable x is column x. Column 0 is in no constraint, but HiGHS needs at least one column.
        objective = np.zeros(n + 1)
        objective[shuffle.number[1 : len(costs) + 1]] = [cost // unit for cost in costs]
        search = partial(
            milp,
            objective,
            integrality=np.ones(n + 1),
            bounds=Bounds(0, 1),
            constraints=_constraints(rows, n + 1),
            options={"mip_rel_gap": 0, "presolve": self.settings["simplify"]},
        )
        result = in_own_thread(search)
        if result.status == _INFEASIBLE:
            return self.exhausted()
        if result.status != _OPTIMAL:
            raise Declined(f"HiGHS stopped early: {result.message}")
        run.record(nodes=result.mip_node_count)
        values = result.x[shuffle.number[1 : cover.n_options + 1]]
        return np.flatnonzero(values > 0.5)


def _constraints(rows: list[Row], width: int) -> LinearConstraint:
    coefficients = np.array([a for row in rows for a in row.terms.values()], float)
    columns = np.array([x for row in rows for x in row.terms], np.int32)
    start = starts_of(np.array([len(row.terms) for row in rows], np.int64)).astype(np.int32)
    return LinearConstraint(
        csr_array((coefficients, columns, start), shape=(len(rows), width)),
        [-math.inf if row.least is None else row.least for row in rows],
        [math.inf if row.most is None else row.most for row in rows],
    )


SOLVER = Mip
