"""The base of the solvers that work on a CNF."""

from typing import Any, ClassVar

from tilesat.cover.exact_cover import ExactCover
from tilesat.encodings.cardinality import ENCODINGS, NATIVE
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.dominance import why_no_dominance
from tilesat.encodings.recipe import Recipe, formulation_of
from tilesat.model import Instance, Question
from tilesat.solvers import Run, Setting
from tilesat.solvers.bases.cover import ANY_COVER, CoverSolver


def cnf_settings(native: bool = False) -> dict[str, Setting]:
    """Return the settings that make a `Recipe`."""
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
    """Its settings make a ``recipe``. A user's own formula may be ``given`` in place of that."""

    honours = ANY_COVER
    defaults: ClassVar = cnf_settings()
    given: Cnf | None = None

    def __init__(self, **settings: Any) -> None:
        # The settings keep the name, and the recipe the object, which goes with it to a worker.
        formulation = formulation_of(settings.get("formulation", self.defaults["formulation"]))
        super().__init__(**settings | {"formulation": str(formulation)})
        choices = (self.settings[key] for key in ("encoding", "count_encoding", "dominance"))
        self.recipe = Recipe(formulation, *choices)
        self.folds = self.recipe.is_cover

    @property
    def _code(self) -> list[object]:
        return [self, self.recipe.formulation]

    def unsupported(self, instance: Instance, question: Question) -> str | None:
        if self.recipe.dominance and question.kind not in ("solve", "prove"):
            return "dominance clauses drop tilings, so they serve only to find one"
        if self.recipe.dominance and (reason := why_no_dominance(instance)):
            return reason
        return super().unsupported(instance, question)

    def refusal(self, instance: Instance, question: Question) -> str | None:
        return super().refusal(instance, question) or self.recipe.why_not(instance)

    def cnf(self, cover: ExactCover, run: Run) -> Cnf:
        """Return the formula, and record its size."""
        with run.encoding():
            cnf = self.given or self.recipe.cnf(cover)
        run.record(variables=cnf.n_variables, clauses=cnf.n_clauses)
        return cnf
