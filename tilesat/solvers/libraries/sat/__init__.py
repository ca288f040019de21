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

from tilesat.checking.make import by_drat
from tilesat.cover.exact_cover import ExactCover
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.shuffling import Shuffle
from tilesat.errors import BudgetSpent, Declined, InputError, WrongAnswer, missing_extra
from tilesat.model import Instance, Prove, Question, Tiling, Untileable
from tilesat.model.arrays import Array, owners
from tilesat.plugins import is_foreign
from tilesat.settings import COMMON
from tilesat.solvers import Run, Setting
from tilesat.solvers.bases.cnf import CnfSolver, cnf_settings
from tilesat.solvers.libraries.sat.backends import BACKENDS, WITH_CARDINALITY, Recorder, options_of
from tilesat.solvers.planner.survey import is_easy

#: The back ends keep a budget of conflicts in a C ``int``, so a larger one is given in slices.
_LARGEST_BUDGET = 2**31 - 1
#: CaDiCaL tells its statistics only between calls, so a long search is given in slices too.
_FIRST_SLICE = 1_000
#: PySAT asks for the value of every variable, and CaDiCaL aborts at one of its own.
_NO_MODEL = "PySAT cannot read a model once factor has added variables, so it serves only to refute"


class Sat(CnfSolver):
    """Any option of the back end is a setting. It writes DRAT proofs too, with CaDiCaL."""

    name = "sat"
    summary = "CDCL (PySAT), with the back end's options, as in sat:phase=0; counts by blocking"
    questions = CnfSolver.questions | {"prove"}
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
        super().__init__(**{key: settings[key] for key in settings if key in self.defaults})
        backend = self.settings["backend"]
        #: What the back end itself is told.
        self.options = {key: settings[key] for key in settings if key not in self.defaults}
        for key, value in self.options.items():
            if key not in options_of(backend):
                known = [*self.defaults, *COMMON]
                close = difflib.get_close_matches(key, options_of(backend), 1)
                raise InputError(
                    f"solver sat has no setting {key!r}; it has {', '.join(known)}"
                    + f", and the options of {backend}" * bool(options_of(backend))
                    + "".join(f", such as {name}" for name in close)
                )
            self.options[key] = options_of(backend)[key].read(f"{backend}: {key}", value)
        self.settings |= self.options

    def why_not(self, instance: Instance, question: Question) -> str | None:
        changed = {key for key, value in self.settings.items() if value != self.defaults.get(key)}
        if isinstance(question, Prove) and changed - {"formulation", "encoding", "dominance"}:
            return (
                "a proof comes from cadical195, and takes no setting but the formulation, the "
                "encoding and dominance"
            )
        if self.recipe.is_native and self.settings["backend"] not in WITH_CARDINALITY:
            return f"native cardinality constraints need one of {', '.join(WITH_CARDINALITY)}"
        if self.settings["backend"].startswith("kissat") and question.kind != "solve":
            return "Kissat is not incremental, so it can find one tiling only"
        if self.options.get("factor") and question.kind != "solve":
            return _NO_MODEL
        if self.settings["backend"] == "cryptosat" and not find_spec("pycryptosat"):
            return str(missing_extra("pycryptosat", "cms"))
        return None

    def needs_worker(self, instance: Instance, question: Question) -> bool:
        plain = self.settings["backend"] == "cadical195" and not self.options and not self.given
        return not (plain and is_easy(instance, question))

    def prove(self, instance: Instance, question: Prove, run: Run) -> Tiling | Untileable:
        """Return a tiling, or a refutation whose certificate is a DRAT proof."""
        return by_drat(instance, self.recipe)

    def solutions(self, cover: ExactCover, run: Run) -> Iterator[Array]:
        cnf = self.cnf(cover, run)
        if cnf.has_empty_clause:
            return
        if not cnf.n_clauses:  # MapleSAT crashes if it has met no variable.
            cnf.add([cnf.new_variable()])
        trusted = not (self.given or is_foreign(self.recipe.formulation))
        with Backend(name=getattr(SolverNames, self.settings["backend"])[0]) as backend:
            for key, value in self.options.items():  # Glucose reads one option a call.
                backend.configure({key.replace("_", "-"): value})
            if self.options.get("factor"):  # It must number its own variables after all of ours.
                backend.solver.attach_vpool(IDPool(start_from=cnf.n_variables + 1))
            with run.encoding():
                variable = _load(backend, cnf, run.seed)[: cover.n_options]
            # A placement on a required cell clashes with every tiling that lacks it. Only the
            # others can be added to a tiling, so only they need to be named when absent.
            loose = np.ones(cover.n_options, bool)
            loose[owners(cover.start)[cover.required[cover.items]]] = False
            recorder = Recorder(backend, run)
            while self._satisfiable(backend, recorder, run):
                if self.options.get("factor") and backend.nof_vars() > cnf.n_variables:
                    raise Declined(_NO_MODEL)
                model = np.array(backend.get_model() or (), np.int64)
                truth = np.zeros(cnf.n_variables + 1, bool)
                truth[model[model > 0]] = True
                chosen = truth[variable]
                if not (trusted or cover.is_solved_by(np.flatnonzero(chosen))):
                    raise WrongAnswer("the formula has a model whose placements are no tiling")
                yield np.flatnonzero(chosen)
                blocking = np.append(-variable[chosen], variable[loose & ~chosen]).tolist()
                if not blocking:
                    break
                backend.add_clause(blocking)

    def _satisfiable(self, backend: Backend, recorder: Recorder, run: Run) -> bool:
        own, cadical = self.settings["max_conflicts"], "cadical" in self.settings["backend"]
        left = run.conflicts and max(1, run.conflicts - recorder.sent.get("conflicts", 0))
        budget = min(filter(None, (own, left)), default=0)
        for conflicts in _slices(budget, cadical and self.settings["slices"]):
            try:
                answer = _within(backend, conflicts, strictly=bool(own))
            except Exception:
                if not cadical:  # It would abort, if it was interrupted.
                    recorder.close()
                raise
            recorder.solved() if answer else recorder.close()
            if answer is not None:
                return answer
        raise BudgetSpent(f"undecided after {budget:,} conflicts")


def _slices(budget: int, short: bool) -> Iterator[int]:
    """Yield the conflicts for each call, where 0 is no limit. Short ones grow by a quarter.

    >>> list(_slices(7000, short=True)), next(_slices(0, short=False))
    ([1000, 1000, 1000, 1000, 1000, 1250, 750], 0)
    """
    done = 0
    while not budget or done < budget:
        most = max(_FIRST_SLICE, done // 4) if short else budget
        yield (conflicts := min(most, _LARGEST_BUDGET, budget - done if budget else most))
        done += conflicts


def _within(backend: Backend, conflicts: int, strictly: bool) -> bool | None:
    """Return whether there is a model, or ``None`` if so many conflicts do not tell."""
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
    variable, clauses = shuffle.number[1:], shuffle.cnf(cnf).clauses()
    add = backend.solver.add_clause
    for clause in clauses:
        add(clause)
    for groups, bound in cnf.natives:
        for literals in (np.sign(groups) * variable[np.abs(groups) - 1]).tolist():
            backend.add_atmost(literals, bound)
    return variable


SOLVER = Sat
