"""Proofs from the short arguments of presolve and of the linear relaxation."""

from dataclasses import replace
from typing import Any

from tilesat.cover.placing import placements
from tilesat.errors import Declined
from tilesat.model import RULES, Instance, Prove, Question, Tiling, Untileable, two_bars
from tilesat.presolve.colouring import by_period
from tilesat.presolve.short_argument import in_words, short_argument
from tilesat.presolve.split import split
from tilesat.proving.arguments import proof_from_argument
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver


class Arguments(Solver):
    """Gives an LRAT proof where a short argument refutes the board, and declines otherwise."""

    name = "arguments"
    summary = "writes a colouring, an area or a boundary word as an LRAT proof"
    questions = frozenset({"prove"})
    honours = RULES  # What has no tiling without rules has none with them.

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        if question == Prove("drat"):
            return "its proofs are in LRAT"
        if instance.board.ndim != 2 or instance.board.wrap:
            return "it needs a flat board that is not wrapped"
        if not all(piece.connected for piece in instance.pieces):
            return "it needs connected pieces"
        return None

    def prove(self, instance: Instance, question: Prove, run: Run) -> Untileable:
        without_rules = Instance(instance.board, instance.pieces)
        found = _argument(without_rules, run)
        if found is None:
            raise Declined("no short argument rules a tiling out")
        refutation, forced = found
        proof = proof_from_argument(placements(instance), refutation, forced)
        return replace(in_words(refutation, forced), proof=proof)


def _argument(instance: Instance, run: Run) -> tuple[Untileable, Tiling] | None:
    """Return a short argument and the forced tiles that it assumes, if one is found."""
    bars = two_bars(instance)
    if bars is None:
        return short_argument(instance, run.memory)
    if refutation := by_period(placements(instance), bars):
        return refutation, Tiling()
    # The linear relaxation is left out, since the heights give shorter proofs than its weights do.
    presolved = split(instance)
    return (presolved.refutation, presolved.forced) if presolved.refutation else None


SOLVER = Arguments
