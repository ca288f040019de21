"""Conflict-driven SAT solving on a formulation's CNF, with any back end of PySAT.

To count or list, each tiling found is forbidden by a blocking clause on one incremental solver. The
clause names placements only, so that the encodings' own variables cannot count a tiling twice.
"""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any, ClassVar, cast

import numpy as np
import pysat.card  # noqa: F401  (the encoder imports it late, which would be on the clock)
from pysat.formula import IDPool
from pysat.solvers import Solver as Backend
from pysat.solvers import SolverNames

from tilesat.algorithms.interrupts import interruptible
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import Problem
from tilesat.cover.placements import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.recipe import formulation_among
from tilesat.encodings.shuffling import Shuffle
from tilesat.errors import BudgetSpent, Declined, InputError, WrongAnswer, missing_extra
from tilesat.formats.certificates import of_drat
from tilesat.model import (
    Backbone,
    FindBackbone,
    Instance,
    Prove,
    Question,
    Solve,
    Tiling,
    Untileable,
)
from tilesat.model.arrays import Array, owners
from tilesat.plugins import is_foreign
from tilesat.runtime import clock
from tilesat.runtime.run import Run
from tilesat.settings import COMMON, Setting
from tilesat.solvers.bases.backbone import BackboneSearch
from tilesat.solvers.bases.cnf import CnfSolver, cnf_settings
from tilesat.solvers.libraries.sat.backends import (
    BACKENDS,
    WITH_CARDINALITY,
    WITHOUT_BUDGETS,
    Recorder,
    options_of,
)
from tilesat.solvers.planner.survey import Survey

#: A *slice* is the conflicts allowed to one call of the back end. The back ends keep that number in
#: a C ``int``, so a larger budget is given in several slices.
_LARGEST_BUDGET = 2**31 - 1
#: CaDiCaL tells its statistics only between calls, so a long search is given in slices too.
_FIRST_SLICE = 1_000
#: The budget or slice that stands for no limit.
_UNLIMITED = 0
#: CaDiCaL's option ``factor`` adds variables. PySAT asks for the value of every variable, and
#: CaDiCaL aborts when it is asked about an added one.
_NO_MODEL = "PySAT cannot read a model once factor has added variables, so it serves only to refute"
#: The settings by which the formula of a proof may differ from the plain CNF.
_RECIPE_SETTINGS = {"formulation", "encoding", "dominance"}
_UNSATISFIABLE = "CaDiCaL found the formula unsatisfiable."


class Sat(CnfSolver):
    """Solves, counts and proves with PySAT. Any option of the back end is a setting."""

    name = "sat"
    summary = "CDCL (PySAT), with the back end's options, as in sat:phase=0; counts by blocking"
    questions = CnfSolver.questions | {"prove", "backbone"}
    features = CnfSolver.features | {"maximal"}
    defaults: ClassVar = {
        "backend": Setting("cadical195", "the SAT solver", BACKENDS, noun="back end"),
        **cnf_settings(native=True),
        "max_conflicts": Setting(0, "decline after so many in one call; 0 is no limit", least=0),
        "slices": Setting(True, "pause CaDiCaL now and then, so that a cut-off run has statistics"),
    }
    main_setting = "backend"
    counts_conflicts = True

    def __init__(self, **settings: Any) -> None:
        formulation, settings = formulation_among(settings, self.defaults)
        declared = {key: value for key, value in settings.items() if key in self.defaults}
        super().__init__(**declared | {"formulation": formulation})
        self.backend = self.settings["backend"]
        #: What the back end itself is told.
        self.options = {
            key: self._read_option(key, value)
            for key, value in settings.items()
            if key not in self.defaults
        }
        self.settings |= self.options

    def _read_option(self, key: str, value: Any) -> Any:
        options = options_of(self.backend)
        if key in options:
            return options[key].read(f"{self.backend}: {key}", value)
        known = ", ".join([*self.defaults, *self.recipe.formulation.defaults, *COMMON])
        if options:
            known += f", and the options of {self.backend}"
        for closest in difflib.get_close_matches(key, options, n=1):
            known += f", such as {closest}"
        raise InputError(f"solver sat has no setting {key!r}; it has {known}")

    def why_not(self, instance: Problem, question: Question[Any]) -> str | None:
        changed = {key for key, value in self.settings.items() if value != self.defaults.get(key)}
        if isinstance(question, Prove) and changed - {*_RECIPE_SETTINGS, "max_conflicts"}:
            return (
                "a proof comes from cadical195, and takes no setting but the formulation, the "
                "encoding, dominance and max_conflicts"
            )
        if question == Prove("lrat") and changed & _RECIPE_SETTINGS:
            return "an LRAT proof is about the plain CNF, and so takes no other formula"
        if self.recipe.is_native and self.backend not in WITH_CARDINALITY:
            return f"native cardinality constraints need one of {', '.join(WITH_CARDINALITY)}"
        if self.backend.startswith("kissat") and not isinstance(question, Solve):
            return "Kissat is not incremental, so it can find one tiling only"
        if isinstance(question, FindBackbone) and self.backend in WITHOUT_BUDGETS:
            return "a backbone needs a back end that takes a limit on conflicts"
        if self.options.get("factor") and not isinstance(question, Solve):
            return _NO_MODEL
        if self.backend == "cryptosat" and not find_spec("pycryptosat"):
            return str(missing_extra("pycryptosat", "cms"))
        return super().why_not(instance, question)

    def needs_worker(self, problem: Problem, question: Question[Any]) -> bool:
        is_as_usual = self.backend == "cadical195" and not self.options and not self.own_formula
        if not is_as_usual or question != Solve() or not isinstance(problem, Instance):
            return True
        return not Survey(problem).is_easy

    def prove(self, instance: Problem, question: Prove, run: Run) -> Tiling | Untileable:
        cover = self.cover_of(instance, run)
        cnf = self.recipe.cnf(cover)
        lines = []
        if not cnf.has_empty_clause:
            with Backend(name="cadical195", with_proof=True) as cadical:
                cadical.append_formula(cnf.clauses())
                if self._satisfiable(cadical, Recorder(cadical, run), run):
                    return cover.tiling(cover.options_in(cadical.get_model()))
                lines = cadical.get_proof()
        if question.format != "lrat":
            return Untileable(_UNSATISFIABLE, of_drat(self.recipe, lines))
        with clock.importing():
            from tilesat.proving.draft import Draft
            from tilesat.proving.lemmas import Lemmas

        with run.step("find hints"):
            return Untileable(_UNSATISFIABLE, proof=Draft(cnf).refuted_by(Lemmas.from_drup(lines)))

    def backbone(
        self, instance: Instance, question: FindBackbone, run: Run
    ) -> Backbone | Untileable:
        cover = cast(Placements, self.cover_of(instance, run))
        cnf = self.cnf(cover, run)
        if cnf.has_empty_clause:
            return self.exhausted()
        last = cnf.new_variable()  # A back end may crash on a variable past all that it has met.
        cnf.add([last])
        with self._configured_backend(cnf) as backend:
            with run.encoding():
                _load(backend, cnf, seed=0)
            search = BackboneSearch(backend, cover, np.arange(cover.n_options))
            return search.finished(run) or self.exhausted()

    def solutions(self, cover: ExactCover, run: Run) -> Iterator[Array]:
        cnf = self.cnf(cover, run)
        if cnf.has_empty_clause:
            return
        if not cnf.n_clauses:  # MapleSAT crashes if it has met no variable.
            cnf.add([cnf.new_variable()])
        is_users_formula = self.own_formula is not None or is_foreign(self.recipe.formulation)
        # A blocking clause forbids the chosen options together, and so any superset of them too.
        # A superset can only add options that hold no required item, since all those are covered.
        # So the clause names just such options when they are absent, to spare the supersets.
        could_be_added = np.ones(cover.n_options, bool)
        could_be_added[owners(cover.start)[cover.required[cover.items]]] = False

        with self._configured_backend(cnf) as backend:
            with run.encoding():
                variable = _load(backend, cnf, run.seed)[: cover.n_options]
            recorder = Recorder(backend, run)
            while self._satisfiable(backend, recorder, run):
                is_chosen = self._truth(backend, cnf)[variable]
                options = np.flatnonzero(is_chosen)
                if is_users_formula and not cover.has_items_covered_by(options):
                    raise WrongAnswer("the formula has a model whose placements are no tiling")
                yield options
                blocking = np.append(-variable[is_chosen], variable[could_be_added & ~is_chosen])
                if not len(blocking):
                    break
                backend.add_clause(blocking.tolist())

    def _configured_backend(self, cnf: Cnf) -> Backend:
        backend = Backend(name=getattr(SolverNames, self.backend)[0])
        for key, value in self.options.items():  # Glucose reads one option a call.
            backend.configure({key.replace("_", "-"): value})
        if self.options.get("factor"):  # CaDiCaL must number its added variables after ours.
            backend.solver.attach_vpool(IDPool(start_from=cnf.n_variables + 1))
        return backend

    def _truth(self, backend: Backend, cnf: Cnf) -> Array:
        """Return the value of each variable in the back end's model."""
        if self.options.get("factor") and backend.nof_vars() > cnf.n_variables:
            raise Declined(_NO_MODEL)
        model = np.array(backend.get_model() or (), np.int64)
        truth = np.zeros(cnf.n_variables + 1, bool)
        truth[model[model > 0]] = True
        return truth

    def _satisfiable(self, backend: Backend, recorder: Recorder, run: Run) -> bool:
        """Say whether there is a model, slice by slice, or raise `BudgetSpent`."""
        own_budget = self.settings["max_conflicts"]
        budgets = [own_budget] if own_budget else []
        if run.conflicts:
            budgets.append(max(1, run.conflicts - recorder.sent.get("conflicts", 0)))
        budget = min(budgets, default=_UNLIMITED)
        is_cadical = "cadical" in self.backend
        for conflicts in _slices(budget, short=is_cadical and self.settings["slices"]):
            try:
                with interruptible(backend):
                    answer = _within(backend, conflicts, strictly=bool(own_budget))
            except Exception:
                if not is_cadical:  # Once interrupted, CaDiCaL aborts if asked for statistics.
                    recorder.close()
                raise
            if answer:
                recorder.solved()
            else:
                recorder.close()
            if answer is not None:
                return answer
        raise BudgetSpent(f"undecided after {budget:,} conflicts")


def _slices(budget: int, *, short: bool) -> Iterator[int]:
    """Yield the conflicts for each call, where 0 is no limit.

    A ``short`` slice is a quarter of the conflicts so far, but at least `_FIRST_SLICE`.

    >>> list(_slices(7000, short=True)), next(_slices(0, short=False))
    ([1000, 1000, 1000, 1000, 1000, 1250, 750], 0)
    """
    done = 0
    while budget == _UNLIMITED or done < budget:
        conflicts = max(_FIRST_SLICE, done // 4) if short else budget
        if budget != _UNLIMITED:
            conflicts = min(conflicts, budget - done)
        conflicts = min(conflicts, _LARGEST_BUDGET)
        yield conflicts
        done += conflicts


def _within(backend: Backend, conflicts: int, *, strictly: bool) -> bool | None:
    """Return whether there is a model, or ``None`` if so many conflicts do not tell.

    A back end that takes no limit runs without one, unless ``strictly`` makes it decline.
    """
    try:
        if conflicts:
            backend.conf_budget(conflicts)
            return cast(bool | None, backend.solve_limited())
    except NotImplementedError:
        if strictly:
            raise Declined("this back end takes no limit on conflicts") from None
    return bool(backend.solve())


def _load(backend: Backend, cnf: Cnf, seed: int) -> Array:
    """Hand over the clauses, and return the back end's number for each variable.

    Few back ends take a seed, so a seed other than 0 shuffles variables and clauses instead.
    """
    shuffle = Shuffle(cnf.n_variables, seed)
    variable = shuffle.number[1:]
    add = backend.solver.add_clause
    for clause in shuffle.cnf(cnf).clauses():
        add(clause)
    for groups, bound in cnf.natives:
        for literals in (np.sign(groups) * variable[np.abs(groups) - 1]).tolist():
            backend.add_atmost(literals, bound)
    return variable


SOLVER = Sat
