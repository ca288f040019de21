"""Two bars on a region with holes, by clause learning on the `Heights` near their centre.

The heights of a tiling seldom stray far from their *centre*: the heights of the most even
fractional tiling. So the solver first confines them to narrow windows round the centre, where a
tiling is found soonest. Then it lets the heights take any value, but keeps variables only for the
values near the centre, which is where a refutation needs them. That last formula has a model
exactly if there is a tiling.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from tilesat.algorithms.cubes.conquer import decide
from tilesat.algorithms.cubes.searcher import loaded
from tilesat.algorithms.interrupts import interruptible
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.formulations.height import Height
from tilesat.encodings.heights import Heights
from tilesat.encodings.recipe import Recipe
from tilesat.formats.certificates import of_drat
from tilesat.model import (
    Array,
    Backbone,
    FindBackbone,
    Instance,
    Prove,
    Question,
    Solve,
    Tiling,
    Untileable,
)
from tilesat.presolve.centre import centre
from tilesat.runtime import clock
from tilesat.runtime.run import OpenStep, Run
from tilesat.settings import Setting
from tilesat.solvers.bases.backbone import BackboneSearch
from tilesat.solvers.bases.heights import why_not_two_bars
from tilesat.solvers.contract import Solver

#: How far either side of the centre each window reaches. Each takes two or three times as long to
#: exhaust as the one before.
_WINDOWS = (0.8, 1.0, 1.2, 1.4)
_NO_HEIGHTS = "No height function fits the boundary and the holes."
_NO_MODEL = "Glucose found that no height function belongs to a tiling."


class HeightSolver(Solver):
    """Tiles or refutes two bars, and spreads that search over cores or over a cluster."""

    name = "height"
    summary = "two bars with holes: CDCL on the height function, near its centre; the best refuter"
    questions = frozenset({"solve", "prove", "backbone"})
    defaults: ClassVar = {
        "width": Setting(2.0, "how far from the centre the heights have variables", least=0),
        "windows": Setting(True, "first look for a tiling in narrow windows round the centre"),
    }
    splits = frozenset({"solve"})
    counts_conflicts = True

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        return why_not_two_bars(instance)

    def formula_recipe(self) -> Recipe:
        return Recipe(Height())

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        formulas = _Formulas.of(instance, run)
        if isinstance(formulas, Untileable):
            return formulas
        windows = _WINDOWS if self.settings["windows"] else ()
        # A window is soon exhausted, so spare cores take one each and do not split it.
        has_spare_cores = run.jobs > 1 and not run.executor.is_remote
        if not has_spare_cores:
            for width in windows:
                with run.step(f"heights within {width:g}") as step:
                    model = formulas.decided(formulas.confined(width), step)
                if model is not None:
                    return formulas.tiling(model)
        # A guess is a confined formula that a spare core tries while the free formula is searched.
        guesses = map(formulas.confined, windows if has_spare_cores else ())
        width = self.settings["width"]
        with run.step(f"heights seen to {width:g}") as step:
            model = formulas.decided(formulas.free(width), step, guesses)
        return Untileable(_NO_MODEL) if model is None else formulas.tiling(model)

    def backbone(
        self, instance: Instance, question: FindBackbone, run: Run
    ) -> Backbone | Untileable:
        search = self.backbone_search(instance, run)
        if isinstance(search, Untileable):
            return search
        return search.finished(run) or Untileable(_NO_MODEL)

    def backbone_search(self, instance: Instance, run: Run) -> BackboneSearch | Untileable:
        """Return a search for the backbone that has yet to begin, or a refutation."""
        formulas = _Formulas.of(instance, run)
        if isinstance(formulas, Untileable):
            return formulas
        glucose = loaded(formulas.free(self.settings["width"]), run.seed, with_proof=False)
        return BackboneSearch(glucose, formulas.cover, np.argsort(-formulas.amounts))

    def prove(self, instance: Instance, question: Prove, run: Run) -> Tiling | Untileable:
        """Return a tiling or a proof. One in DRAT is about the formulation ``height``."""
        with clock.importing():
            from tilesat.proving.heights import proof_from_search, proof_without_search
            from tilesat.proving.lemmas import Lemmas

        cover = placements(instance)
        heights = Heights.of(cover)
        if heights is None and question.format == "drat":
            return Untileable(_NO_HEIGHTS, of_drat(self.formula_recipe(), []))
        if heights is None:
            return Untileable(_NO_HEIGHTS, proof=proof_without_search(cover))
        amounts, _ = centre(cover, run.memory)
        formulas = _Formulas(cover, heights, amounts, run)
        width = self.settings["width"]
        with run.step("search"), loaded(formulas.free(width), run.seed, with_proof=True) as glucose:
            with interruptible(glucose):
                has_model = glucose.solve()
            if has_model:
                return formulas.tiling(np.array(glucose.get_model(), np.int64))
            lines = glucose.get_proof()
        window = heights.around(formulas.middle, width)
        if question.format != "drat":
            with run.step("derive"):
                proof = proof_from_search(cover, heights, window, Lemmas.from_drup(lines))
            return Untileable(_NO_MODEL, proof=proof)
        # The formulation has variables for every value of each height. The window's clauses follow
        # from it, so only their variables need renumbering.
        in_the_whole = cover.n_options + heights.bounds.position(*window.thresholds())
        lines = _renumbered(lines, cover.n_options + 1, in_the_whole)
        return Untileable(_NO_MODEL, of_drat(self.formula_recipe(), lines))


@dataclass
class _Formulas:
    """The formulas with variables for the heights within some width of the ``middle``."""

    cover: Placements
    heights: Heights
    #: The amount of each placement in the most even fractional tiling.
    amounts: Array
    run: Run

    @classmethod
    def of(cls, instance: Instance, run: Run) -> "_Formulas | Untileable":
        """Return the formulas, or a refutation that is found on the way to them."""
        with run.encoding():
            cover = placements(instance)
            amounts, refutation = centre(cover, run.memory)
            if refutation:
                return refutation
            heights = Heights.of(cover)
        return Untileable(_NO_HEIGHTS) if heights is None else cls(cover, heights, amounts, run)

    @cached_property
    def middle(self) -> Array:
        """The centre of each height."""
        return self.heights.under(self.amounts)

    def confined(self, width: float) -> Cnf:
        """Return the formula in which no height may leave its window."""
        return self._formula(width, confine=True)

    def free(self, width: float) -> Cnf:
        """Return the formula that has a model exactly if there is a tiling."""
        return self._formula(width, confine=False)

    def _formula(self, width: float, *, confine: bool) -> Cnf:
        with self.run.encoding():
            cnf = Recipe().cnf(self.cover)
            self.heights.encode(cnf, self.heights.around(self.middle, width), confine=confine)
        self.run.record(peak_variables=cnf.n_variables, peak_clauses=cnf.n_clauses)
        return cnf

    def decided(self, cnf: Cnf, step: OpenStep, guesses: Iterable[Cnf] = ()) -> Array | None:
        """Return a model, or ``None`` if there is none, and note that outcome on the step."""
        height_variables = range(self.cover.n_options + 1, cnf.n_variables + 1)
        model = decide(cnf, height_variables, self.run, guesses)
        step.outcome = "no tiling" if model is None else "a tiling"
        return model

    def tiling(self, model: Array) -> Tiling:
        """Return the tiling of a model of any of the formulas."""
        return self.cover.tiling(self.cover.options_in(model.tolist()))


def _renumbered(proof: list[str], first: int, numbers: Array) -> list[str]:
    """Return the lines of a proof with variable ``first + i`` renamed to ``numbers[i]``."""
    new = {
        f"{sign}{old}": f"{sign}{number}"
        for old, number in enumerate(numbers.tolist(), first)
        for sign in ("", "-")
    }
    return [" ".join([new.get(word, word) for word in line.split()]) for line in proof]


SOLVER = HeightSolver
