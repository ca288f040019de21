"""OR-Tools' CP-SAT on a formulation, or on intervals. Any of its parameters is a setting."""

from __future__ import annotations

import math
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from ortools.sat.python import cp_model

from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import Problem
from tilesat.encodings import intervals
from tilesat.encodings.cpsat import model_of
from tilesat.encodings.formulation import Formulation
from tilesat.encodings.formulations.cover import Cover
from tilesat.encodings.recipe import formulation_among, why_not_formulated
from tilesat.errors import BudgetSpent, Declined, InputError, WrongAnswer
from tilesat.model import (
    Array,
    Count,
    Enumerate,
    Instance,
    Question,
    Solve,
    Tiling,
    Untileable,
)
from tilesat.model.boxes import copies, why_not_boxes
from tilesat.plugins import is_foreign
from tilesat.runtime.events import Found
from tilesat.runtime.inside_worker import when_cut_off
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.cover import CoverSolver
from tilesat.solvers.contract import cost_bound
from tilesat.solvers.libraries.cpsat.parameters import SET_BY_TILESAT, SOUND_FOR_COUNTS

#: The formulation ``intervals`` takes at most so many copies of pieces.
_MOST_BOXES = 100_000


class _Callback(cp_model.CpSolverSolutionCallback):
    def __init__(self, action: Callable[[_Callback], None]) -> None:
        super().__init__()
        self.action = action
        #: CP-SAT's own limit on conflicts starts afresh at each solution, and this one does not.
        self.budget = math.inf

    def on_solution_callback(self) -> None:
        self.action(self)
        if self.num_conflicts > self.budget:
            self.stop_search()


def _chosen(source: _Callback | cp_model.CpSolver, cover: ExactCover) -> Array:
    """Return the options of the present solution. Their Booleans are the first variables."""
    return np.flatnonzero(list(source.response_proto.solution)[: cover.n_options])


class CpSat(CoverSolver):
    """Solves and optimises on ``--jobs`` workers, and counts on one, since several miscount."""

    name = "cpsat"
    summary = "OR-Tools CP-SAT; takes its parameters, as in cpsat:linearization_level=2"
    questions = CoverSolver.questions | {"optimize"}
    features = CoverSolver.features | {"maximal"}
    counts_conflicts = True
    takes_colours = True
    #: A user's model, as text, which takes the place of the cover's.
    own_model: str | None = None
    defaults: ClassVar = {
        "formulation": Setting(
            "cover", "one of `tilesat formulations`, or intervals: two for each rectangle"
        )
    }

    def __init__(self, **settings: Any) -> None:
        #: What builds the model on the placements' Booleans. ``intervals`` has no such Booleans.
        self.formulation: Formulation = Cover()
        if settings.get("formulation") != "intervals":
            self.formulation, settings = formulation_among(settings, self.defaults)
        super().__init__(**settings)
        self.may_fold = type(self.formulation) is Cover

    def code_objects(self) -> list[object]:
        return [self, self.formulation]

    @property
    def _is_plain(self) -> bool:
        """Whether the model is the exact cover's, which has one solution for each tiling."""
        return self.own_model is None and type(self.formulation) is Cover

    def read_setting(self, key: str, value: Any) -> Any:
        if key in self.defaults:
            return super().read_setting(key, value)
        parameters = cp_model.CpSolver().parameters
        if key in SET_BY_TILESAT:
            raise InputError(f"cpsat: tilesat sets {key} itself, to keep answers exact")
        if key.startswith("_") or not hasattr(parameters, key):
            raise InputError(f"CP-SAT has no parameter {key!r}")
        text = str(value)
        if isinstance(getattr(parameters, key), bool):
            text = {"on": "true", "off": "false"}.get(text.lower(), text.lower())
        if not parameters.merge_text_format(f"{key}: {text}"):
            raise InputError(f"CP-SAT's parameter {key} cannot be {value!r}")
        return text

    def with_model(self, text: str) -> Self:
        """Return a solver that works on a user's model for the same placements."""
        if self.settings["formulation"] not in ("cover", "intervals"):
            raise InputError("the model is made: give CpSatModel its formulation")
        solver = copy(self)
        solver.own_model = text
        return solver

    def why_not(self, instance: Problem, question: Question[Any]) -> str | None:
        if isinstance(question, Count | Enumerate) and (reason := self._why_no_enumeration()):
            return reason
        if self.settings["formulation"] == "intervals":
            return self._why_no_intervals(instance, question)
        # CP-SAT reports costs and bounds as doubles, which hold integers exactly up to 2**53.
        if cost_bound(instance, question) >= 2**53:
            return "the weights are too large for its arithmetic"
        return why_not_formulated(instance, self.formulation)

    def _why_no_enumeration(self) -> str | None:
        workers = {self.settings.get(key, "1") for key in ("num_workers", "num_search_workers")}
        if workers != {"1"}:
            return "CP-SAT miscounts on more than one worker"
        if doubtful := self._not_known_to_count():
            return (
                f"the parameter {doubtful[0]} is not known to keep every solution, "
                "so it serves only to solve and optimize"
            )
        return None

    def _why_no_intervals(self, problem: Problem, question: Question[Any]) -> str | None:
        if not isinstance(question, Solve) or self.own_model or not isinstance(problem, Instance):
            return "the formulation intervals only finds one tiling of an instance"
        if need := why_not_boxes(problem):
            return f"the formulation intervals needs {need}"
        if copies(problem) > _MOST_BOXES:
            return f"the formulation intervals takes up to {_MOST_BOXES:,} pieces"
        return None

    def _not_known_to_count(self) -> list[str]:
        """Return the parameters that have been changed, and that might drop or repeat solutions."""
        usual = cp_model.CpSolver().parameters
        changed = cp_model.CpSolver().parameters
        given = [key for key in self.settings if key not in self.defaults]
        for key in given:
            changed.merge_text_format(f"{key}: {self.settings[key]}")
        unlisted = [key for key in given if key not in SOUND_FOR_COUNTS]
        return [key for key in unlisted if getattr(changed, key) != getattr(usual, key)]

    def solve(self, instance: Problem, question: Solve, run: Run) -> Tiling | Untileable:
        if self.settings["formulation"] != "intervals" or not isinstance(instance, Instance):
            return super().solve(instance, question, run)
        with run.encoding():
            model, boxes = intervals.model_of(instance)
        _record_size(model, run)
        solver = self._solver(model, run, enumerates=False)
        if not _search(solver, model, run):
            return self.exhausted()
        return intervals.tiling_of(boxes, solver.value)

    def solution(self, cover: ExactCover, run: Run) -> Array | Untileable:
        model, booleans = self._model(cover, run)
        solver = self._solver(model, run, enumerates=False)
        on_solution = None
        if cover.costs:
            model.minimize(cp_model.LinearExpr.weighted_sum(booleans, list(cover.costs)))
            # Costs are integers, so a bound is rounded up, after allowing for floating-point error.
            solver.best_bound_callback = lambda bound: run.bounded(math.ceil(bound - 1e-6))
            on_solution = _Callback(lambda found: run.improved(_chosen(found, cover)))
        if not _search(solver, model, run, on_solution):
            return self.exhausted()
        return _chosen(solver, cover)

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        if not self._is_plain:
            return super().count_solutions(cover, run)
        total = 0

        def tally(_: _Callback) -> None:
            nonlocal total
            total += 1
            run.found(total)

        model, _ = self._model(cover, run)
        try:
            _search(self._solver(model, run, enumerates=True), model, run, _Callback(tally))
        finally:
            run.report(Found(total))
        return total

    def solutions(self, cover: ExactCover, run: Run) -> Iterator[Array]:
        model, _ = self._model(cover, run)
        model.clear_objective()
        found = _enumerated(self._solver(model, run, enumerates=True), model, cover, run)
        # Other variables than the options' may be free, and so repeat a tiling.
        may_repeat = not self._is_plain and len(model.proto.variables) > cover.n_options
        seen = set()
        for options in found:
            if is_foreign(self.formulation) and not cover.has_items_covered_by(options):
                raise WrongAnswer("the model has a solution whose placements are no tiling")
            if options.tobytes() not in seen:
                yield options
            if may_repeat:
                seen.add(options.tobytes())

    def _model(self, cover: ExactCover, run: Run) -> tuple[cp_model.CpModel, list[cp_model.IntVar]]:
        """Return the model, and the options' Booleans unless it is a user's."""
        booleans: list[cp_model.IntVar] = []
        with run.encoding():
            if self.own_model:
                model = cp_model.CpModel()
                model.proto.parse_text_format(self.own_model)
            else:
                model, booleans = model_of(cover, self.formulation)
        _record_size(model, run)
        return model, booleans

    def _solver(self, model: cp_model.CpModel, run: Run, *, enumerates: bool) -> cp_model.CpSolver:
        solver = cp_model.CpSolver()
        parameters = solver.parameters
        parameters.catch_sigint_signal = False
        parameters.enumerate_all_solutions = enumerates
        if "num_search_workers" not in self.settings:
            parameters.num_workers = 1 if enumerates else run.jobs
        if self.own_model is None and len(model.proto.search_strategy):
            parameters.search_branching = cp_model.FIXED_SEARCH  # Otherwise CP-SAT may ignore it.
        if run.seed:
            parameters.random_seed = run.seed
        if run.conflicts:
            parameters.max_number_of_conflicts = run.conflicts
        for key, text in self.settings.items():
            if key not in self.defaults:
                parameters.merge_text_format(f"{key}: {text}")
        return solver


def _record_size(model: cp_model.CpModel, run: Run) -> None:
    run.record(variables=len(model.proto.variables), constraints=len(model.proto.constraints))


def _enumerated(
    solver: cp_model.CpSolver, model: cp_model.CpModel, cover: ExactCover, run: Run
) -> Iterator[Array]:
    """Yield the solutions, which a thread running CP-SAT passes on through a queue.

    The thread is needed because CP-SAT only calls back. ``None`` in the queue marks the end.
    """
    channel: queue.Queue[Array | Exception | None] = queue.Queue(maxsize=16)

    def produce() -> None:
        try:
            _search(solver, model, run, _Callback(lambda found: channel.put(_chosen(found, cover))))
            channel.put(None)
        except Exception as error:
            channel.put(error)

    threading.Thread(target=produce, daemon=True).start()
    while (item := channel.get()) is not None:
        if isinstance(item, Exception):
            raise item
        yield item


def _search(
    solver: cp_model.CpSolver, model: cp_model.CpModel, run: Run, callback: _Callback | None = None
) -> bool:
    """Search to the end, and return whether there was any solution."""
    if callback and run.conflicts:
        callback.budget = run.conflicts
    # Python handles signals in its main thread, which must therefore be free.
    with when_cut_off(solver.stop_search), ThreadPoolExecutor(1) as thread:
        status = thread.submit(solver.solve, model, callback).result()
    if status == cp_model.MODEL_INVALID:
        raise Declined(f"CP-SAT stopped early: {solver.solution_info()}")
    run.record(conflicts=solver.num_conflicts, decisions=solver.num_branches)
    if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        raise BudgetSpent("CP-SAT stopped early: a limit of its own")
    return bool(status == cp_model.OPTIMAL)


SOLVER = CpSat
