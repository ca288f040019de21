"""The base of the solvers that work on a CNF."""

from copy import copy
from typing import Any, ClassVar, Self

from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import Problem
from tilesat.encodings.cardinality import ENCODINGS, NATIVE
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.recipe import Recipe, formulation_among
from tilesat.model import Prove, Question, Solve
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.cover import CoverSolver


def cnf_settings(*, native: bool = False) -> dict[str, Setting]:
    """Return the settings that make a `Recipe`. Only a back end takes ``native`` constraints."""
    encodings = (*ENCODINGS, NATIVE) if native else ENCODINGS
    return {
        "formulation": Setting("cover", "the variables and clauses; see `tilesat formulations`"),
        "encoding": Setting(
            "pairwise", "how to say that a cell has at most one piece", encodings, noun="encoding"
        ),
        "count_encoding": Setting(
            "", "how to say piece counts; left out, it follows encoding", encodings, noun="encoding"
        ),
        "dominance": Setting(False, "forbid patterns that have a lesser tiling; only to find one"),
    }


class CnfSolver(CoverSolver):
    """A `CoverSolver` whose settings choose a formula, which `cnf` makes of a cover.

    Variable ``j + 1`` chooses option ``j``. A subclass's `why_not` must also call this class's.
    """

    defaults: ClassVar = cnf_settings()
    takes_colours = True

    def __init__(self, **settings: Any) -> None:
        # The settings keep only the formulation's text. The recipe keeps the object itself, so that
        # the object travels with the solver to a worker.
        formulation, others = formulation_among(settings, self.defaults)
        super().__init__(**others)
        self.recipe = Recipe(
            formulation,
            encoding=self.settings["encoding"],
            count_encoding=self.settings["count_encoding"],
            dominance=self.settings["dominance"],
        )
        self.may_fold = self.recipe.is_cover
        #: A user's formula, which takes the place of the recipe's.
        self.own_formula: Cnf | None = None

    def with_formula(self, formula: Cnf) -> Self:
        """Return a solver that works on a user's formula for the same placements."""
        solver = copy(self)
        solver.own_formula = formula
        return solver

    def cnf(self, cover: ExactCover, run: Run) -> Cnf:
        """Return the formula, and record its size."""
        with run.encoding():
            cnf = self.own_formula or self.recipe.cnf(cover)
        run.record(variables=cnf.n_variables, clauses=cnf.n_clauses)
        return cnf

    def why_not(self, instance: Problem, question: Question[Any]) -> str | None:
        if self.recipe.dominance and not isinstance(question, Solve | Prove):
            return "dominance clauses drop tilings, so they serve only to find one"
        return self.recipe.why_not(instance)

    def formula_recipe(self) -> Recipe:
        return self.recipe

    def code_objects(self) -> list[object]:
        return [self, self.recipe.formulation]
