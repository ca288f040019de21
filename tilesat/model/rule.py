"""What every rule can do. A rule is a side constraint on a tiling."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, ClassVar, Protocol

from tilesat.errors import InputError
from tilesat.model.board import Board
from tilesat.model.piece import Piece
from tilesat.model.symmetry import Symmetry
from tilesat.model.tiling import Tiling

#: The kinds of rule that a solver can declare.
RULES = frozenset({"tatami", "fault-free", "apart", "among", "custom"})


class BoardAndPieces(Protocol):
    """What a rule sees of the `Instance` that holds it."""

    @property
    def board(self) -> Board: ...

    @property
    def pieces(self) -> tuple[Piece, ...]: ...

    def piece_named(self, name: str, where: str) -> str: ...


class RuleBase:
    """The base of the built-in rules, and of `tilesat.Rule`, from which users derive theirs."""

    kind: ClassVar[str]

    def constraints(self, placements: Any) -> Iterable[tuple[Iterable[int], int, int | None]]:
        """Yield a user's constraints. Those of the built-in rules are in `cover.rules`."""
        raise NotImplementedError

    def fault(self, instance: BoardAndPieces, tiling: Tiling) -> str | None:
        """Return how a tiling breaks the rule, or ``None``."""
        raise NotImplementedError

    def identity(self, instance: BoardAndPieces) -> Any:
        """Return JSON data that tells this rule from any other, for the instance's digest."""
        raise NotImplementedError

    def fitted(self, instance: BoardAndPieces) -> RuleBase:
        """Return the rule in the instance's own names, or say why it does not suit the instance."""
        return self

    def image(self, instance: BoardAndPieces, symmetry: Symmetry) -> set[Hashable]:
        """Return what the rule says after a symmetry, as a set of hashable statements.

        A symmetry keeps an instance's rules if the union of their images is the same as under the
        identity. So it may swap two rules, such as ``fault-free:rows`` and ``fault-free:columns``.
        """
        return set()

    def to_json(self) -> Any:
        """Return the rule as an instance file holds it."""
        raise InputError(f"the rule {self} is Python code, which an instance file cannot hold")

    def __str__(self) -> str:
        return type(self).__name__
