"""The built-in rules, each with its checker, and the specs that name them.

A rule is written twice. `tilesat.cover.rules` turns it into bounds on sets of placements, for
the solvers. Here it is checked on a picture of the finished tiling, with none of that code.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tilesat.arguments import listed, of_type, one_of, settle, text, whole
from tilesat.errors import InputError
from tilesat.model.arrays import Array, owners
from tilesat.model.board import Board
from tilesat.model.fit import misplaced
from tilesat.model.rule import BoardAndPieces, RuleBase
from tilesat.model.symmetry import Symmetry
from tilesat.model.tiling import Tiling

#: The axis that numbers the layers, the rows and the columns, as an index from the end.
_LINES = {"layers": -3, "rows": -2, "columns": -1}


class _BuiltIn(RuleBase):
    """A rule that explains its faults, and that an instance file can hold."""

    def allows(self, instance: BoardAndPieces, tiling: Tiling) -> bool:
        return self.fault(instance, tiling) is None

    def to_json(self) -> Any:
        return str(self)

    def identity(self, instance: BoardAndPieces) -> Any:
        return self.to_json()


@dataclass(frozen=True)
class Tatami(_BuiltIn):
    """No 2x2 block of cells is covered by four different pieces."""

    kind = "tatami"

    def fault(self, instance: BoardAndPieces, tiling: Tiling) -> str | None:
        board = instance.board
        owner = _owner_grid(board, tiling)
        for one, other in itertools.combinations(range(board.ndim), 2):
            beside = _next_owner(owner, one, board)
            below = _next_owner(owner, other, board)
            diagonal = _next_owner(beside, other, board)
            # At each place, the four tiles of the 2x2 block that starts there.
            block = [owner, beside, below, diagonal]
            tiles = np.sort(block, axis=0)
            all_covered = tiles[0] >= 0
            all_different = (tiles[1:] > tiles[:-1]).all(axis=0)
            four_meet = all_covered & all_different
            if four_meet.any():
                return f"four pieces meet in the 2x2 block at {np.argwhere(four_meet)[0].tolist()}"
        return None

    def __str__(self) -> str:
        return "tatami"


@dataclass(frozen=True)
class FaultFree(_BuiltIn):
    """A piece crosses every line between ``rows``, ``columns`` or ``layers``, or all of them.

    A piece crosses a line if it has cells on both sides. Along a wrapped axis, where a line has no
    sides, the piece must have a cell in each of the two rows that meet at the line.
    """

    kind = "fault-free"
    lines: str | None = None

    def __post_init__(self) -> None:
        one_of(self.lines, "what follows fault-free:", (None, *_LINES))

    def axes(self, ndim: int) -> Sequence[int]:
        """Return the axes along which the lines are counted."""
        return range(ndim) if self.lines is None else [ndim + _LINES[self.lines]]

    def fitted(self, instance: BoardAndPieces) -> RuleBase:
        if min(self.axes(instance.board.ndim)) < 0:
            raise InputError(f"rule {self}: a flat board has no layers")
        return self

    def fault(self, instance: BoardAndPieces, tiling: Tiling) -> str | None:
        board = instance.board
        owner = _owner_grid(board, tiling)
        if not board.area:
            return None
        names = {board.ndim + from_last: name for name, from_last in _LINES.items()}
        for axis in self.axes(board.ndim):
            # A slice is one row, column or layer. Each is given as the set of the tiles in it.
            slices = [set(own[own >= 0].tolist()) for own in np.moveaxis(owner, axis, 0)]
            if axis in board.wrap:
                faults = _faults_around(slices)
            else:
                faults = _faults_along(slices, np.nonzero(board.grid)[axis])
            if faults:
                before = faults[0]
                after = (before + 1) % len(slices)
                between = f"{names.get(axis, 'slices')} {before} and {after}"
                return f"no piece crosses the line between {between}"
        return None

    def image(self, instance: BoardAndPieces, symmetry: Symmetry) -> set[Hashable]:
        axes = self.axes(instance.board.ndim)
        return {(self.kind, symmetry.motion.axes.index(axis)) for axis in axes}

    def __str__(self) -> str:
        return f"{self.kind}:{self.lines}" if self.lines else self.kind


def _faults_around(slices: list[set[int]]) -> list[int]:
    """Return each slice of a wrapped axis that shares none of its tiles with the next."""
    if len(slices) < 2:
        return []
    following = slices[1:] + slices[:1]
    return [at for at, tiles in enumerate(slices) if tiles.isdisjoint(following[at])]


def _faults_along(slices: list[set[int]], coordinates: Array) -> list[int]:
    """Return each slice of an unwrapped axis after which comes a line that no tile crosses.

    ``coordinates`` are those of the board's cells along the axis. Only the lines between the least
    and the greatest of them count, so that an empty margin is no fault.
    """
    last_slice_of = {tile: at for at, tiles in enumerate(slices) for tile in tiles}
    furthest = [max((last_slice_of[tile] for tile in tiles), default=0) for tiles in slices]
    # The last slice that is touched by any tile of the slices up to each.
    reach = np.maximum.accumulate(furthest)
    return [at for at in range(coordinates.min(), coordinates.max()) if reach[at] <= at]


@dataclass(frozen=True)
class Apart(_BuiltIn):
    """No two copies of the ``piece``, or of any one piece, share an edge."""

    kind = "apart"
    piece: str | None = None

    def kinds(self, instance: BoardAndPieces) -> list[int]:
        """Return the indices of the pieces whose copies the rule keeps apart."""
        return [i for i, piece in enumerate(instance.pieces) if self.piece in (None, piece.name)]

    def fitted(self, instance: BoardAndPieces) -> RuleBase:
        if not self.piece:
            return self
        return Apart(instance.piece_named(self.piece, f"rule {self}"))

    def fault(self, instance: BoardAndPieces, tiling: Tiling) -> str | None:
        owner = _owner_grid(instance.board, tiling)
        # Each table ends with an entry for an uncovered place, whose index is -1.
        piece_of = np.append(tiling.piece, -1)
        keeps_apart = np.array([self.piece in (None, name) for name in tiling.names] + [False])
        piece = piece_of[owner]
        for axis in range(owner.ndim):
            beside = _next_owner(owner, axis, instance.board)
            touch = (owner != beside) & (piece == piece_of[beside]) & keeps_apart[piece]
            if touch.any():
                name = tiling.names[piece[touch][0]]
                cell = np.argwhere(touch)[0].tolist()
                return f"two copies of {name} share an edge of cell {cell}"
        return None

    def image(self, instance: BoardAndPieces, symmetry: Symmetry) -> set[Hashable]:
        return {(self.kind, symmetry.pieces[kind]) for kind in self.kinds(instance)}

    def __str__(self) -> str:
        return f"{self.kind}:{self.piece}" if self.piece else self.kind


@dataclass(frozen=True, init=False)
class Among(_BuiltIn):
    """Of some ``tiles``, a tiling uses ``count``: a number, or ``(least, most)``.

    >>> print(Among([("I2", [(0, 0), (0, 1)]), ("I2", [(0, 0), (1, 0)])], (1, None)))
    at least 1 of 2 placements
    """

    kind = "among"
    tiles: Tiling
    count: tuple[int, int | None]

    def __init__(
        self,
        tiles: Iterable[tuple[str, Iterable[Sequence[int]]]],
        count: int | Sequence[int | None],
    ) -> None:
        ends = listed(count, "a rule's count") if isinstance(count, Iterable) else [count, count]
        if len(ends) != 2:
            raise InputError(f"a rule's count is a number or [least, most], not {count!r:.60}")
        least = whole(ends[0], "a rule's least count", least=0)
        most = None if ends[1] is None else whole(ends[1], "a rule's greatest count", least=least)
        distinct = sorted(set(Tiling(tiles)))
        settle(self, tiles=Tiling(distinct), count=(least, most))

    def fitted(self, instance: BoardAndPieces) -> RuleBase:
        # Only shape and position are checked: a rule may name a piece of which no copy is allowed.
        pieces = [replace(piece, most=None) for piece in instance.pieces]
        tiles = []
        for name, cells in self.tiles:
            tile = instance.piece_named(name, "rule among"), cells
            if fault := misplaced(instance.board, pieces, Tiling([tile])):
                raise InputError(f"rule among: {fault}")
            tiles.append(tile)
        return Among(tiles, self.count)

    def fault(self, instance: BoardAndPieces, tiling: Tiling) -> str | None:
        least, most = self.count
        used = len(set(self.tiles).intersection(tiling))
        kept = least <= used and (most is None or used <= most)
        return None if kept else f"a rule asks for {self}, but it uses {used}"

    def image(self, instance: BoardAndPieces, symmetry: Symmetry) -> set[Hashable]:
        return {(symmetry.of_tiling(self.tiles, instance.pieces), self.count)}

    def to_json(self) -> Any:
        least, most = self.count
        return {"among": self.tiles.to_json(), "count": least if least == most else [least, most]}

    def __str__(self) -> str:
        least, most = self.count
        if most is None:
            amount = f"at least {least}"
        elif least == most:
            amount = f"exactly {least}"
        else:
            amount = f"{least} to {most}"
        noun = "placement" if len(self.tiles) == 1 else "placements"
        return f"{amount} of {len(self.tiles)} {noun}"


RulesLike = str | RuleBase | Iterable[str | RuleBase]


def rules_of(source: RulesLike) -> list[RuleBase]:
    """Return the rules that specs, `Rule` objects, or any mix of them stand for.

    >>> rules_of(["Tatami", "fault-free:rows"])
    [Tatami(), FaultFree(lines='rows')]
    """
    if isinstance(source, RuleBase):
        of_type(source, Hashable, "a rule", "hashable, as a dataclass is with frozen=True")
        return [source]
    if isinstance(source, Iterable) and not isinstance(source, str | Mapping):
        return [rule for each in source for rule in rules_of(each)]
    kind, colon, detail = (part.strip() for part in text(source, "a rule").partition(":"))
    kind = kind.lower()
    is_complete = bool(detail) or not colon
    if kind == "tatami" and not colon:
        return [Tatami()]
    if kind == "fault-free" and is_complete:
        return [FaultFree(detail.lower() or None)]
    if kind == "apart" and is_complete:
        return [Apart(detail or None)]
    raise InputError(
        f"there is no rule {source!r:.60}; a rule is one of tatami, fault-free, fault-free:rows, "
        "fault-free:columns, apart and apart:NAME"
    )


def _owner_grid(board: Board, tiling: Tiling) -> Array:
    """Return an array over the box with the number of the tile on each cell, or -1."""
    owner = np.full(board.grid.shape, -1)
    if len(tiling):
        owner[tuple(tiling.cells.T)] = owners(tiling.start)
    return owner


def _next_owner(owner: Array, axis: int, board: Board) -> Array:
    """Return the tile one step further along an axis, which past an open end is -1."""
    ahead = np.roll(owner, -1, axis)
    if axis not in board.wrap:
        np.moveaxis(ahead, axis, 0)[-1:] = -1
    return ahead
