"""An instance: a board and the pieces to put on it."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any

from tilesat.arguments import of_type, settle, text
from tilesat.errors import InputError, shortened
from tilesat.model import catalogue
from tilesat.model.board import Board
from tilesat.model.fit import misplaced
from tilesat.model.named_rules import Among, RulesLike, rules_of
from tilesat.model.piece import Piece
from tilesat.model.problem import ProblemBase
from tilesat.model.rule import RuleBase
from tilesat.model.specs import pieces_of
from tilesat.model.tiling import Tiling
from tilesat.notebook import Drawable

_NO_TILES = Tiling()


@dataclass(frozen=True, init=False)
class Instance(ProblemBase, Drawable):
    """A board, its pieces, and any tiles ``placed`` beforehand, which every tiling then includes.

    ``pieces`` and ``rules`` are specs, or `Piece` and `Rule` objects. ``name`` and ``meta`` are for
    people: no answer depends on them.

    >>> Instance(Board((1, 6)), "I3", placed=[("I3", [(0, 0), (0, 1), (0, 2)])]).placed.area
    3
    """

    board: Board
    pieces: tuple[Piece, ...]
    placed: Tiling = field(default_factory=Tiling)
    name: str = field(default="", compare=False)
    meta: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    rules: tuple[RuleBase, ...] = ()

    def __init__(
        self,
        board: Board,
        pieces: str | Piece | Iterable[str | Piece],
        placed: Iterable[tuple[str, Iterable[Sequence[int]]]] = _NO_TILES,
        name: str = "",
        meta: Mapping[str, Any] = MappingProxyType({}),
        rules: RulesLike = (),
    ) -> None:
        settle(
            self,
            board=of_type(board, Board, "an instance's board", "a Board, such as Board((6, 10))"),
            pieces=tuple(pieces_of(pieces)),
            placed=placed if isinstance(placed, Tiling) else Tiling(placed),
            name=text(name, "an instance's name"),
            meta=dict(of_type(meta, Mapping, "an instance's meta", "a dictionary")),
        )
        for name, times in Counter(piece.name for piece in self.pieces).items():
            if times > 1:
                raise InputError(
                    f"piece {name} is listed {times} times: give it once, with a count"
                )
        for piece in self.pieces:
            piece.shape_in(self.board.ndim)  # This raises if the piece has too many dimensions.
        if fault := misplaced(self.board, self.pieces, self.placed):
            raise InputError(f"among the pieces placed beforehand, {fault}")
        fitted = (rule.fitted(self) for rule in rules_of(rules))
        settle(self, rules=tuple(dict.fromkeys(fitted)))

    def piece_named(self, name: str, where: str) -> str:
        """Return a piece's own name, given any spelling of it that fits no other piece.

        It tries the exact name, the name in any case, a letter such as ``w`` for ``W5``, and the
        catalogue's spellings, in that order. ``where`` begins the error message.
        """
        names = [piece.name for piece in self.pieces]
        if name in names:
            return name
        found = [own for own in names if own.lower() == name.lower()]
        if not found:
            found = [own for own in catalogue.names_with_letter(name) if own in names]
        if not found:
            with suppress(InputError):
                found = [piece.name for piece in catalogue.named(name)]
        if len(found) != 1 or found[0] not in names:
            known = shortened(", ".join(names), 200)
            raise InputError(f"{where}: {name!r:.40} is not one of the pieces, which are {known}")
        return found[0]

    @property
    def rule_kinds(self) -> frozenset[str]:
        """The kinds of its rules, which a solver must declare that it honours."""
        return frozenset(rule.kind for rule in self.rules)

    @property
    def settled(self) -> Tiling:
        """The placed tiles that are cut out of the board before a solver sees it.

        Under rules there are none, since a rule may depend on the placed tiles. The board then
        stays whole, and `rest` demands each placed tile by a rule of its own.
        """
        return _NO_TILES if self.rules else self.placed

    @property
    def rest(self) -> Instance:
        """What a solver sees. Its tilings, with the `settled` tiles, are this instance's."""
        if not len(self.placed):
            return self
        if not self.rules:
            return self.after(self.placed)
        placed_as_rules = [Among([tile], 1) for tile in self.placed]
        return Instance(self.board, self.pieces, rules=[*self.rules, *placed_as_rules])

    def after(self, tiles: Tiling) -> Instance:
        """Return what is left once ``tiles`` are down: fewer cells, fewer pieces, and no rules."""
        if not len(tiles):
            return Instance(self.board, self.pieces) if self.rules else self
        used = tiles.uses()
        pieces = [
            replace(
                piece,
                least=max(0, piece.least - used[piece.name]),
                most=None if piece.most is None else piece.most - used[piece.name],
            )
            for piece in self.pieces
        ]
        return Instance(self.board.without(tiles.cells), pieces)

    @cached_property
    def digest(self) -> str:
        board = self.board
        ndim = board.ndim
        pieces = sorted(
            json.dumps([p.name, sorted(p.orientations(ndim)), p.least, p.most, p.weight])
            for p in self.pieces
        )
        head = [board.size, board.wrap, len(board.hole_array), pieces, sorted(self.placed)]
        if self.rules:
            head.append(sorted(json.dumps(rule.identity(self)) for rule in self.rules))
        content = hashlib.sha256(json.dumps(head).encode())
        content.update(board.hole_array.astype("<i8").tobytes())
        content.update(board.optional_array.astype("<i8").tobytes())
        return content.hexdigest()[:32]
