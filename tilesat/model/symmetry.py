"""The symmetries of an instance: motions that keep the board, the piece set and the rules."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tilesat.model.arrays import Array
from tilesat.model.instance import Instance
from tilesat.model.piece import Motion, Piece, Shape, motions
from tilesat.model.tiling import Tiling


@dataclass(frozen=True)
class Symmetry:
    """A ``motion``, then a ``shift``, modulo the board's ``size``.

    Piece ``i`` becomes piece ``pieces[i]``, which is another one only for mirror twins, or for
    fixed pieces that are turned copies of each other.
    """

    motion: Motion
    shift: tuple[int, ...]
    size: tuple[int, ...]
    pieces: tuple[int, ...]

    def of_cells(self, cells: Array) -> Array:
        """Return the images of cells, one a row."""
        moved: Array = (cells[:, self.motion.axes] * self.motion.signs + self.shift) % self.size
        return moved

    def of_tiling(self, tiling: Tiling, pieces: Sequence[Piece]) -> Tiling:
        """Return the image of a tiling."""
        if not len(tiling):
            return tiling
        becomes = {piece.name: pieces[j].name for piece, j in zip(pieces, self.pieces, strict=True)}
        names = [becomes[name] for name in tiling.names]
        return Tiling.from_arrays(names, tiling.piece, tiling.start, self.of_cells(tiling.cells))


def symmetries(instance: Instance, mirrors: bool = True) -> list[Symmetry]:
    """Return the group of an instance, the identity first. Wrapped axes add their translations."""
    board = instance.board
    cells = np.argwhere(board.grid)
    if not len(cells):
        return [next(_candidates(instance, np.zeros((1, board.ndim), int), mirrors))]
    kinds = board.grid[tuple(cells.T)]
    group = [
        symmetry
        for symmetry in _candidates(instance, cells, mirrors)
        if np.array_equal(board.grid[tuple(symmetry.of_cells(cells).T)], kinds)
        and symmetry.of_tiling(instance.placed, instance.pieces) == instance.placed
    ]
    said = [set().union(*(rule.image(instance, each) for rule in instance.rules)) for each in group]
    return [each for each, rules in zip(group, said, strict=True) if rules == said[0]]


def _candidates(instance: Instance, cells: Array, mirrors: bool) -> Iterator[Symmetry]:
    """Yield the maps of the bounding box onto itself that keep the piece set."""
    board = instance.board
    low, high = cells.min(axis=0).tolist(), cells.max(axis=0).tolist()
    extent = [
        (axis in board.wrap, side if axis in board.wrap else high[axis] - low[axis])
        for axis, side in enumerate(board.size)
    ]
    for motion in motions(board.ndim):
        if (motion.mirrors and not mirrors) or [extent[axis] for axis in motion.axes] != extent:
            continue
        pieces = _piece_map(instance, motion)
        if pieces is None:
            continue
        shifts = [
            range(max(1, board.size[to]))
            if to in board.wrap
            else [low[to] - low[axis] if sign > 0 else low[to] + high[axis]]
            for to, (axis, sign) in enumerate(zip(*motion, strict=True))
        ]
        for shift in itertools.product(*shifts):
            yield Symmetry(motion, shift, board.size, pieces)


def _piece_map(instance: Instance, motion: Motion) -> tuple[int, ...] | None:
    """Pair each piece with its image. Pieces that differ only in name keep their order."""
    alike: dict[tuple[frozenset[Shape], object], list[int]] = defaultdict(list)
    for i, piece in enumerate(instance.pieces):
        shapes = frozenset(piece.orientations(instance.board.ndim))
        alike[shapes, (piece.least, piece.most, piece.weight)].append(i)
    image: dict[int, int] = {}
    for (shapes, supply), members in alike.items():
        first = instance.pieces[members[0]]
        turn = first.turn_in(instance.board.ndim)
        closed = turn == "free" or (turn == "rotate" and not motion.mirrors)
        moved = shapes if closed else frozenset(map(motion.image, shapes))
        partners = alike.get((moved, supply), [])
        if len(partners) != len(members):
            return None
        image.update(zip(members, partners, strict=True))
    return tuple(image[i] for i in range(len(image)))
