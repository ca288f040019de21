"""OR-Tools' CP-SAT on the Boolean model, or on intervals. Any of its parameters is a setting."""

from __future__ import annotations

import math
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import numpy as np
from ortools.sat.python import cp_model

from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.folding import cover_for
from tilesat.cover.placing import placements
from tilesat.encodings import intervals
from tilesat.encodings.cpsat import model_of
from tilesat.errors import BudgetSpent, Declined, InputError
from tilesat.model import Array, Instance, Optimize, Question, Solve, Tiling, Untileable
from tilesat.model.boxes import copies, why_not_boxes
from tilesat.runtime.worker import when_cut_off
from tilesat.solvers import Run, Setting
from tilesat.solvers.bases.cover import ANY_COVER, CoverSolver
from tilesat.solvers.contract import cost_bound
from tilesat.solvers.libraries.cpsat.parameters import SET_BY_TILESAT, SOUND_FOR_COUNTS

_MOST_BOXES = 100_000


class _Callback(cp_model.CpSolverSolutionCallback):
    def __init__(self, action: Callable[[_Callback], None]) -> None:
        super().__init__()
        self.action = action

    def on_solution_callback(self) -> None:
        self.action(self)


def _chosen(source: _Callback | cp_model.CpSolver, cover: ExactCover) -> Array:
    return np.flatnonzero(list(source.response_proto.solution)[: cover.n_options])


class CpSat(CoverSolver):
    """It uses ``--jobs`` workers to solve and optimise, but one to count: several miscount."""

    name = "cpsat"
    summary = "OR-Tools CP-SAT; takes its parameters, as in cpsat:linearization_level=2"
    questions = CoverSolver.questions | {"optimize"}
    features = CoverSolver.features | {"maximal"}
    honours = ANY_COVER
    counts_conflicts = True
    #: A user's own model, as text, to be solved in place of the instance's.
    given: str | None = None
    defaults: ClassVar = {
        "formulation": Setting(
            "cover",
            "a Boolean for each placement, or two intervals for each rectangle",
            ("cover", "intervals"),
            noun="formulation",
        )
    }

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

    def why_not(self, instance: Instance, question: Question) -> str | None:
        workers = {self.settings.get(key, "1") for key in ("num_workers", "num_search_workers")}
        if question.kind in ("count", "tilings") and workers != {"1"}:
            return "CP-SAT miscounts on more than one worker"
        if question.kind in ("count", "tilings") and (doubtful := self._not_known_to_count()):
            return (
                f"the parameter {doubtful[0]} is not known to keep every solution, "
                "so it serves only to solve and optimize"
            )
        if self.settings["formulation"] == "intervals":
            if question.kind != "solve" or self.given:
                return "the formulation intervals only finds one tiling of an instance"
            if need := why_not_boxes(instance):
                return f"the formulation intervals needs {need}"
            if copies(instance) > _MOST_BOXES:
                return f"the formulation intervals takes up to {_MOST_BOXES:,} pieces"
        if isinstance(question, Optimize) and cost_bound(instance, question) >= 2**53:
            return "the weights are too large for its arithmetic"
        return None

    def _not_known_to_count(self) -> list[str]:
        """Return the parameters that have been changed, and that might drop or repeat solutions."""
        usual, changed = cp_model.CpSolver().parameters, cp_model.CpSolver().parameters
        given = [key for key in self.settings if key not in self.defaults]
        for key in given:
            changed.merge_text_format(f"{key}: {self.settings[key]}")
        unlisted = [key for key in given if key not in SOUND_FOR_COUNTS]
        return [key for key in unlisted if getattr(changed, key) != getattr(usual, key)]

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        solver = self._solver(run, run.jobs)
        if self.settings["formulation"] == "intervals":
            with run.encoding():
                model, boxes = intervals.model_of(instance)
            run.record(
                variables=len(model.proto.variables), constraints=len(model.proto.constraints)
            )
            found = _search(solver, model, run)
            return intervals.tiling_of(boxes, solver.value) if found else self.exhausted()
        with run.encoding():
            cover = placements(instance)
        if not _search(solver, self._model(cover, run)[0], run):
            return self.exhausted()
        return cover.tiling(_chosen(solver, cover))

    def optimize(self, instance: Instance, question: Optimize, run: Run) -> Tiling | Untileable:
        with run.encoding():
            cover = placements(instance)
        model, chosen = self._model(cover_for(cover, question), run)
        costs = [question.cost(cover.pieces[kind]) for kind in cover.kind]
        model.minimize(cp_model.LinearExpr.weighted_sum(chosen, costs))
        solver = self._solver(run, run.jobs)
        solver.best_bound_callback = lambda bound: run.bounded(math.ceil(bound - 1e-6))
        report = _Callback(lambda found: run.improved(cover.tiling(_chosen(found, cover))))
        if not _search(solver, model, run, report):
            return self.exhausted()
        return cover.tiling(_chosen(solver, cover))

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        if self.given:
            return super().count_solutions(cover, run)
        total = 0

        def note(_: _Callback) -> None:
            nonlocal total
            total += 1
            run.found(total)

        _search(self._solver(run, None), self._model(cover, run)[0], run, _Callback(note))
        return total

    def solutions(self, cover: ExactCover, run: Run) -> Iterator[Array]:
        # CP-SAT calls back, and a generator must be pulled: a thread turns one into the other.
        channel: queue.Queue[Array | BaseException | None] = queue.Queue(maxsize=16)
        model, solver = self._model(cover, run)[0], self._solver(run, None)
        model.clear_objective()

        def produce() -> None:
            try:
                _search(solver, model, run, _Callback(lambda s: channel.put(_chosen(s, cover))))
                channel.put(None)
            except Exception as error:
                channel.put(error)

        threading.Thread(target=produce, daemon=True).start()
        seen = set()
        while (item := channel.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            if (key := item.tobytes()) not in seen:
                yield item
            if self.given and len(model.proto.variables) > cover.n_options:
                seen.add(key)  # A user's own variables may be free, and repeat a tiling.

    def _model(self, cover: ExactCover, run: Run) -> tuple[cp_model.CpModel, list[cp_model.IntVar]]:
        with run.encoding():
            model, chosen = (cp_model.CpModel(), []) if self.given else model_of(cover)
            if self.given:
                model.proto.parse_text_format(self.given)
        run.record(variables=len(model.proto.variables), constraints=len(model.proto.constraints))
        return model, chosen

    def _solver(self, run: Run, workers: int | None) -> cp_model.CpSolver:
        """Return a solver for one answer on some ``workers``, or for all answers if ``None``."""
        solver = cp_model.CpSolver()
        parameters = solver.parameters
        parameters.catch_sigint_signal = False
        parameters.enumerate_all_solutions = workers is None
        if "num_search_workers" not in self.settings:
            parameters.num_workers = workers or 1
        if run.seed:
            parameters.random_seed = run.seed
        if run.conflicts:
            parameters.max_number_of_conflicts = run.conflicts
        for key, text in self.settings.items():
            if key not in self.defaults:
                parameters.merge_text_format(f"{key}: {text}")
        return solver


def _search(
    solver: cp_model.CpSolver, model: cp_model.CpModel, run: Run, callback: _Callback | None = None
) -> bool:
    """Search to the end, and return whether there was any solution."""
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
