"""The built-in rules, each with its checker, and the specs that name them.

A rule is written twice. `tilesat.cover.rules` turns it into bounds on sets of placements, for
the solvers. Here it is checked on a picture of the finished tiling, with none of that code.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tilesat.arguments import listed, of_type, one_of, settle, text, whole
from tilesat.errors import InputError
from tilesat.model.arrays import Array, owners
from tilesat.model.check import misplaced
from tilesat.model.rule import Rule
from tilesat.model.tiling import Tiling

if TYPE_CHECKING:
    from tilesat.model.board import Board
    from tilesat.model.instance import Instance
    from tilesat.model.symmetry import Symmetry

#: The axis that crosses the lines between two of these.
_LINES = {"layers": -3, "rows": -2, "columns": -1}


class _BuiltIn(Rule):
    def allows(self, instance: Instance, tiling: Tiling) -> bool:
        return self.fault(instance, tiling) is None

    def to_json(self) -> Any:
        return str(self)

    def identity(self, instance: Instance) -> Any:
        return self.to_json()


@dataclass(frozen=True)
class Tatami(_BuiltIn):
    """No 2x2 block of cells is covered by four different pieces."""

    kind = "tatami"

    def fault(self, instance: Instance, tiling: Tiling) -> str | None:
        board = instance.board
        owner = _picture(board, tiling)
        for one, other in itertools.combinations(range(board.ndim), 2):
            beside = _next(owner, one, board)
            four = np.sort([owner, beside, *(_next(x, other, board) for x in (owner, beside))], 0)
            if (meet := (four[0] >= 0) & (four[1:] > four[:-1]).all(axis=0)).any():
                return f"four pieces meet in the 2x2 block at {np.argwhere(meet)[0].tolist()}"
        return None

    def __str__(self) -> str:
        return "tatami"


@dataclass(frozen=True)
class FaultFree(_BuiltIn):
    """A piece crosses every line between ``rows``, ``columns`` or ``layers``, or all of them.

    It does so if it has cells on both sides. Along a wrapped axis, which has no sides, it must have
    a cell in each of the two neighbouring rows.
    """

    kind = "fault-free"
    lines: str | None = None

    def __post_init__(self) -> None:
        one_of(self.lines, "what follows fault-free:", (None, *_LINES))

    def axes(self, ndim: int) -> Sequence[int]:
        """Return the axes along which the lines are counted."""
        return range(ndim) if self.lines is None else [ndim + _LINES[self.lines]]

    def fitted(self, instance: Instance) -> Rule:
        if min(self.axes(instance.board.ndim)) < 0:
            raise InputError(f"rule {self}: a flat board has no layers")
        return self

    def fault(self, instance: Instance, tiling: Tiling) -> str | None:
        board = instance.board
        owner, names = _picture(board, tiling), {board.ndim + a: n for n, a in _LINES.items()}
        for axis in self.axes(board.ndim) if board.area else ():
            slices = [set(own[own >= 0].tolist()) for own in np.moveaxis(owner, axis, 0)]
            if axis in board.wrap:
                pairs = enumerate(itertools.pairwise(slices + slices[:1] * (len(slices) > 1)))
                faults = [at for at, (here, there) in pairs if here.isdisjoint(there)]
            else:
                last = {tile: at for at, tiles in enumerate(slices) for tile in tiles}
                reach = np.maximum.accumulate(
                    [max(map(last.__getitem__, s), default=0) for s in slices]
                )
                box = np.nonzero(board.grid)[axis]
                faults = [at for at in range(box.min(), box.max()) if reach[at] <= at]
            for at in faults:
                between = f"{names.get(axis, 'slices')} {at} and {(at + 1) % len(slices)}"
                return f"no piece crosses the line between {between}"
        return None

    def image(self, instance: Instance, symmetry: Symmetry) -> set[Hashable]:
        return {(self.kind, symmetry.motion.axes.index(a)) for a in self.axes(instance.board.ndim)}

    def __str__(self) -> str:
        return self.kind + (f":{self.lines}" if self.lines else "")


@dataclass(frozen=True)
class Apart(_BuiltIn):
    """No two copies of the ``piece``, or of any one piece, share an edge."""

    kind = "apart"
    piece: str | None = None

    def kinds(self, instance: Instance) -> list[int]:
        """Return the numbers of the pieces that it holds for."""
        return [i for i, piece in enumerate(instance.pieces) if self.piece in (None, piece.name)]

    def fitted(self, instance: Instance) -> Rule:
        return Apart(self.piece and instance.piece_named(self.piece, f"rule {self}"))

    def fault(self, instance: Instance, tiling: Tiling) -> str | None:
        owner, kind = _picture(instance.board, tiling), np.append(tiling.piece, -1)
        held = np.array([self.piece in (None, name) for name in tiling.names] + [False])
        for axis in range(owner.ndim):
            beside = _next(owner, axis, instance.board)
            touch = (owner != beside) & (kind[owner] == kind[beside]) & held[kind[owner]]
            if touch.any():
                name, cell = tiling.names[kind[owner[touch][0]]], np.argwhere(touch)[0].tolist()
                return f"two copies of {name} share an edge of cell {cell}"
        return None

    def image(self, instance: Instance, symmetry: Symmetry) -> set[Hashable]:
        return {(self.kind, symmetry.pieces[kind]) for kind in self.kinds(instance)}

    def __str__(self) -> str:
        return self.kind + (f":{self.piece}" if self.piece else "")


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
        settle(self, tiles=Tiling(sorted(set(Tiling(tiles)))), count=(least, most))

    def fitted(self, instance: Instance) -> Rule:
        pieces, tiles = [replace(piece, most=None) for piece in instance.pieces], []
        for name, cells in self.tiles:
            tiles.append((instance.piece_named(name, "rule among"), cells))
            if fault := misplaced(instance.board, pieces, Tiling(tiles[-1:])):
                raise InputError(f"rule among: {fault}")
        return Among(tiles, self.count)

    def fault(self, instance: Instance, tiling: Tiling) -> str | None:
        used, (least, most) = len(set(self.tiles).intersection(tiling)), self.count
        kept = least <= used and (most is None or used <= most)
        return None if kept else f"a rule asks for {self}, but it uses {used}"

    def image(self, instance: Instance, symmetry: Symmetry) -> set[Hashable]:
        return {(symmetry.of_tiling(self.tiles, instance.pieces), self.count)}

    def to_json(self) -> Any:
        least, most = self.count
        return {"among": self.tiles.to_json(), "count": least if least == most else [least, most]}

    def __str__(self) -> str:
        least, most = self.count
        span = f"at least {least}" if most is None else f"{least} to {most}"
        amount = f"exactly {least}" if least == most else span
        return f"{amount} of {len(self.tiles)} placement{'s' * (len(self.tiles) != 1)}"


RulesLike = str | Rule | Iterable[str | Rule]


def rules_of(source: RulesLike) -> list[Rule]:
    """Return the rules that specs, `Rule` objects, or any mix of them stand for.

    >>> rules_of(["Tatami", "fault-free:rows"])
    [Tatami(), FaultFree(lines='rows')]
    """
    if isinstance(source, Rule):
        of_type(source, Hashable, "a rule", "hashable, as a dataclass is with frozen=True")
        return [source]
    if isinstance(source, Iterable) and not isinstance(source, str | Mapping):
        return [rule for each in source for rule in rules_of(each)]
    kind, colon, detail = (part.strip() for part in text(source, "a rule").partition(":"))
    match kind.lower(), bool(colon), bool(detail):
        case "tatami", False, _:
            return [Tatami()]
        case ("fault-free", False, _) | ("fault-free", _, True):
            return [FaultFree(detail.lower() or None)]
        case ("apart", False, _) | ("apart", _, True):
            return [Apart(detail or None)]
    raise InputError(
        f"there is no rule {source!r:.60}; a rule is one of tatami, fault-free, fault-free:rows, "
        "fault-free:columns, apart and apart:NAME"
    )


def _picture(board: Board, tiling: Tiling) -> Array:
    """Return an array over the box with the number of the tile on each cell, or -1."""
    owner = np.full(board.grid.shape, -1)
    if len(tiling):
        owner[tuple(tiling.cells.T)] = owners(tiling.start)
    return owner


def _next(owner: Array, axis: int, board: Board) -> Array:
    """Return what lies one step further along an axis."""
    ahead = np.roll(owner, -1, axis)
    if axis not in board.wrap:
        np.moveaxis(ahead, axis, 0)[-1:] = -1
    return ahead
