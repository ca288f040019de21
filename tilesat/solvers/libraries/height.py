"""Two bars on a region with holes, by clause learning on the `Heights` near their centre.

The heights of a tiling seldom stray far from those of the most even fractional tiling. So the
solver first confines them to narrow windows round that centre, where a tiling is found soonest.
Then it sets them free, but keeps variables only near the centre, which is where a refutation needs
them. That last formula has a model exactly if there is a tiling.
"""

from typing import ClassVar

import numpy as np

from tilesat.algorithms.cubes import decide, loaded
from tilesat.checking.make import of_proof
from tilesat.cover.exact_cover import Placements
from tilesat.cover.placing import placements
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.formulations.height import Height
from tilesat.encodings.heights import Heights, Window
from tilesat.encodings.recipe import Recipe
from tilesat.model import Array, Instance, Prove, Question, Solve, Tiling, Untileable, two_bars
from tilesat.presolve.centre import centre
from tilesat.solvers import Run, Setting, Solver

#: Each window takes two or three times as long to exhaust as the one before.
_WINDOWS = (0.8, 1.0, 1.2, 1.4)
_NO_HEIGHTS = "No height function fits the boundary and the holes."
_NO_MODEL = "Glucose found that no height function belongs to a tiling."


class HeightSolver(Solver):
    """It is complete, and spreads one search over ``jobs`` cores or over a cluster."""

    name = "height"
    summary = "two bars with holes: CDCL on the height function, near its centre; the best refuter"
    questions = frozenset({"solve", "prove"})
    defaults: ClassVar = {
        "width": Setting(2.0, "how far from the centre the heights have variables", least=0),
        "windows": Setting(True, "first look for a tiling in narrow windows round the centre"),
    }
    cubes = True
    counts_conflicts = True

    def why_not(self, instance: Instance, question: Question) -> str | None:
        if two_bars(instance) is None:
            return Heights.why_not(instance) or "it does not take piece counts"
        return None

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        with run.encoding():
            cover = placements(instance)
            amounts, refutation = centre(cover, run.memory)
            if refutation or not (heights := Heights.of(cover)):
                return refutation or Untileable(_NO_HEIGHTS)
            middle = heights.under(amounts)
        narrow = _WINDOWS if self.settings["windows"] else ()
        # A window is soon exhausted, so spare cores take one each and do not split it.
        aside = narrow if run.jobs > 1 and not run.scheduler else ()
        guesses = (_formula(cover, heights, heights.around(middle, w), True, run) for w in aside)
        stages = [(width, True) for width in narrow if not aside]
        for width, confine in [*stages, (self.settings["width"], False)]:
            with run.step(f"heights {'within' if confine else 'seen to'} {width:g}") as note:
                cnf = _formula(cover, heights, heights.around(middle, width), confine, run)
                pivots = range(cover.n_options + 1, cnf.n_variables + 1)
                model = decide(cnf, pivots, run, guesses)
                note.outcome = "no tiling" if model is None else "a tiling"
            if model is not None:
                return _tiling(cover, model)
        return Untileable(_NO_MODEL)

    def prove(self, instance: Instance, question: Prove, run: Run) -> Tiling | Untileable:
        """Return a tiling, or a DRAT proof about the whole of the formulation ``height``."""
        cover, recipe = placements(instance), Recipe(Height())
        if not (heights := Heights.of(cover)):
            return Untileable(_NO_HEIGHTS, of_proof(recipe, []))
        middle = heights.under(centre(cover, run.memory)[0])
        window = heights.around(middle, self.settings["width"])
        with loaded(_formula(cover, heights, window, False, run), run.seed, True) as glucose:
            if glucose.solve():
                return _tiling(cover, np.array(glucose.get_model(), np.int64))
            proof = glucose.get_proof()
        own = cover.n_options + heights.bounds.position(*window.thresholds())
        return Untileable(_NO_MODEL, of_proof(recipe, _renumbered(proof, cover.n_options + 1, own)))


def _formula(cover: Placements, heights: Heights, window: Window, confine: bool, run: Run) -> Cnf:
    with run.encoding():
        cnf = Recipe().cnf(cover)
        heights.encode(cnf, window, confine)
    run.record(peak_variables=cnf.n_variables, peak_clauses=cnf.n_clauses)
    return cnf


def _tiling(cover: Placements, model: Array) -> Tiling:
    return cover.tiling(model[(model > 0) & (model <= cover.n_options)] - 1)


def _renumbered(proof: list[str], first: int, numbers: Array) -> list[str]:
    """Give the variables from ``first`` up some other numbers."""
    new = {
        f"{sign}{old}": f"{sign}{number}"
        for old, number in enumerate(numbers.tolist(), first)
        for sign in ("", "-")
    }
    return [" ".join([new.get(word, word) for word in line.split()]) for line in proof]


SOLVER = HeightSolver
