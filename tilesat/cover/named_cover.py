"""A bare exact-cover problem in the form that the solvers take."""

import itertools
from collections.abc import Sequence
from typing import cast

import numpy as np

from tilesat.cover.exact_cover import Constraint, Placements
from tilesat.model import BareCover, Tiling
from tilesat.model.arrays import Array, starts_of


class Options(Placements):
    """The options of a `BareCover`. They lie on no board."""

    def tiling(self, options: Sequence[int] | Array, in_order: bool = False) -> Tiling:
        held = cast(BareCover, self.instance).options
        chosen = options if in_order else sorted(options)
        return Tiling((str(j + 1), [(0, item) for item in held[j]]) for j in chosen)


def options_of(problem: BareCover) -> Options:
    """Return the cover of a problem. An item with any other bound than 1 becomes a constraint.

    An option that holds only such items gets an optional item to itself.
    """
    plain = [number for number, item in enumerate(problem.items) if item.most == 1]
    place, required = {n: at for at, n in enumerate(plain)}, [problem.items[n].least for n in plain]
    holders: dict[int, list[int]] = {n: [] for n in range(len(problem.items)) if n not in place}
    rows = []
    for variable, option in enumerate(problem.options, 1):
        rows.append([place[item] for item in option if item in place])
        if not rows[-1]:
            rows[-1].append(len(required))
            required.append(0)
        for item in holders.keys() & option:
            holders[item].append(variable)
    zeros = np.zeros(len(rows), np.int64)
    return Options(
        required=np.array(required, bool),
        start=starts_of(np.array([*map(len, rows)], np.int64)),
        items=np.fromiter(itertools.chain.from_iterable(rows), np.int64),
        kind=zeros,
        amount=zeros + 1,
        pieces=problem.pieces,
        instance=problem,
        cells=np.argwhere(np.ones((1, len(required)))),
        orientation=zeros,
        position=np.column_stack([zeros, zeros]),
        constraints=[
            Constraint(own, min(item.least, len(own) + 1), min(item.most, len(own)))
            for number, own in holders.items()
            for item in [problem.items[number]]
        ],
    )
