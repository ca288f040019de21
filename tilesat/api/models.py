"""An instance's placements, its PySAT formula and its CP-SAT model, for users to add to."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Unpack, cast, runtime_checkable

from tilesat.api.decoding import decoded
from tilesat.api.export import recipe_for
from tilesat.api.options import Options, progress_in, request
from tilesat.cover import placing
from tilesat.cover.placements import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.recipe import FormulationLike, formulation_of, why_not_formulated
from tilesat.errors import Declined, InputError
from tilesat.formats.load import BoardLike, PiecesLike, load_instance
from tilesat.model import (
    Count,
    Counted,
    Enumerate,
    Question,
    Solve,
    Tileable,
    Tiling,
    Unknown,
    Untileable,
)
from tilesat.model.named_rules import RulesLike
from tilesat.pipeline.performing import perform, stream
from tilesat.pipeline.request import Request
from tilesat.solvers.bases.cnf import CnfSolver
from tilesat.solvers.contract import Solver

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import IntVar


def placements(board: BoardLike, pieces: PiecesLike = None) -> Placements:
    """Return every way to lay one piece, numbered as the variables of every model and export.

    >>> found = placements("2x3", "I2")
    >>> len(found), found.covering((0, 0)), found.variable("I2", [(0, 2), (1, 2)])
    (7, [1, 5], 7)
    """
    return placing.placements(load_instance(board, pieces, to="lay pieces").rest)


class _Model:
    """What the two kinds of model share. Their questions take `Options`, and never presolve."""

    _solver: ClassVar[str]

    def __init__(self, board: BoardLike, pieces: PiecesLike, rules: RulesLike) -> None:
        self.instance = load_instance(board, pieces, rules=rules, to="make a model")
        self.placements = placements(self.instance)

    def solve(self, **options: Unpack[Options]) -> Tileable | Untileable | Unknown:
        """Find one tiling that meets the added constraints too."""
        result = perform(self._request(Solve(), options), progress_in(options))
        return cast(Tileable | Untileable | Unknown, result)

    def count(
        self, *, weighted: bool = False, by: str | None = None, **options: Unpack[Options]
    ) -> Counted | Unknown:
        """Count the tilings that meet the added constraints.

        A tiling counts once, however many ways there are to set any added variables.
        """
        question = Count(weighted=weighted, by=by)
        return cast(
            Counted | Unknown, perform(self._request(question, options), progress_in(options))
        )

    def tilings(
        self, *, limit: int | None = None, **options: Unpack[Options]
    ) -> Generator[Tiling, None, None]:
        """Yield the tilings that meet the added constraints."""
        return stream(self._request(Enumerate(limit), options), progress_in(options))

    def _request(self, question: Question[Any], options: Options) -> Request:
        defaults: Options = {"solver": self._solver, "presolve": False}
        asked = request(self.instance, question, defaults | options)
        has_further_rules = asked.problem is not self.instance
        if asked.presolve or has_further_rules:
            raise InputError("a model is solved as it stands: without presolve or further rules")
        return replace(asked, solver=self._given_to(asked.solver))

    def _given_to(self, solver: Solver) -> Solver:
        """Return a copy of a solver that works on this model, instead of making its own."""
        raise NotImplementedError


class SatModel(_Model):
    """The instance as ``cnf``, a ``pysat.formula.CNF`` that may be changed at will.

    >>> model = SatModel("6x6", "I3")
    >>> model.cnf.append([-model.variable("I3", [(0, 0), (0, 1), (0, 2)])])
    >>> model.count().count
    32
    """

    _solver = "sat"

    def __init__(
        self,
        board: BoardLike,
        pieces: PiecesLike = None,
        *,
        formulation: FormulationLike = "cover",
        encoding: str = "pairwise",
        count_encoding: str | None = None,
        rules: RulesLike = (),
    ) -> None:
        from pysat.formula import CNF

        super().__init__(board, pieces, rules)
        recipe = recipe_for(self.placements.instance, formulation, encoding, count_encoding)
        formula = recipe.cnf(self.placements)
        self.cnf = CNF()
        self.cnf.clauses = list(formula.clauses())
        self.cnf.nv = formula.n_variables

    def variable(self, piece: str, cells: Iterable[Sequence[int]]) -> int:
        """Return the variable of a placement."""
        return self.placements.variable(piece, cells)

    def new_variable(self) -> int:
        """Return a fresh variable."""
        self.cnf.nv += 1
        return int(self.cnf.nv)

    def decode(self, model: Iterable[int]) -> Tiling:
        """Return the tiling that some true literals stand for, or raise `WrongAnswer`."""
        return decoded(self.instance, self.placements, model)

    def _given_to(self, solver: Solver) -> Solver:
        if not isinstance(solver, CnfSolver):
            raise InputError(
                f"solver {solver.name} reads no CNF; choose one that does, such as sat"
            )
        if any(solver.settings[key] != default for key, default in CnfSolver.defaults.items()):
            raise InputError("the formula is made: give SatModel its formulation and encodings")
        # Clauses that were added by hand may have variables beyond `nv`.
        highest = max((abs(x) for clause in self.cnf.clauses for x in clause), default=0)
        formula = Cnf(max(highest, self.cnf.nv, len(self.placements)))
        for clause in self.cnf.clauses:
            formula.add(clause)
        formula.pack()
        return solver.with_formula(formula)


class CpSatModel(_Model):
    """The instance as ``model``, an OR-Tools ``CpModel`` with ``variables`` for the placements.

    >>> cp = CpSatModel("4x4", "I2")
    >>> _ = cp.model.add(cp.variable("I2", [(0, 0), (0, 1)]) == 1)
    >>> cp.count().count
    18
    """

    _solver = "cpsat"

    def __init__(
        self,
        board: BoardLike,
        pieces: PiecesLike = None,
        *,
        formulation: FormulationLike = "cover",
        rules: RulesLike = (),
    ) -> None:
        from tilesat.encodings.cpsat import model_of

        super().__init__(board, pieces, rules)
        builder = formulation_of(formulation)
        if reason := why_not_formulated(self.placements.instance, builder):
            raise Declined(reason)
        self.model, chosen = model_of(self.placements, builder)
        #: CP-SAT's Boolean for each placement, by the placement's variable, which counts from 1.
        self.variables = dict(enumerate(chosen, 1))

    def variable(self, piece: str, cells: Iterable[Sequence[int]]) -> IntVar:
        """Return the Boolean of a placement."""
        return self.variables[self.placements.variable(piece, cells)]

    def decode(self, solver: Any) -> Tiling:
        """Return the tiling that a ``CpSolver`` or its callback holds, or raise `WrongAnswer`."""
        true = [x for x, boolean in self.variables.items() if solver.boolean_value(boolean)]
        return decoded(self.instance, self.placements, true)

    def _given_to(self, solver: Solver) -> Solver:
        if not isinstance(solver, _ReadsCpSatModels):
            raise InputError(f"solver {solver.name} reads no CP-SAT model; choose cpsat")
        return solver.with_model(str(self.model.proto))


@runtime_checkable
class _ReadsCpSatModels(Protocol):
    def with_model(self, text: str) -> Solver:
        """Return a solver that works on a model, given in protobuf's text format."""
