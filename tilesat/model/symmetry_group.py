"""The symmetries of an instance: motions that keep the board, the piece set and the rules."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from tilesat.model.arrays import Array
from tilesat.model.instance import Instance
from tilesat.model.piece import Motion, Shape, motions
from tilesat.model.symmetry import Symmetry


def symmetries(instance: Instance, *, mirrors: bool = True) -> list[Symmetry]:
    """Return an instance's symmetry group, the identity first. Wrapped axes add translations.

    Without ``mirrors``, the reflections are left out.
    """
    board = instance.board
    cells = np.argwhere(board.grid)
    if not len(cells):
        origin = np.zeros((1, board.ndim), int)
        identity = next(_candidates(instance, origin, mirrors=mirrors))
        return [identity]
    entries = board.grid[tuple(cells.T)]

    def keeps_board(symmetry: Symmetry) -> bool:
        images = symmetry.of_cells(cells)
        return np.array_equal(board.grid[tuple(images.T)], entries)

    def keeps_placed(symmetry: Symmetry) -> bool:
        return symmetry.of_tiling(instance.placed, instance.pieces) == instance.placed

    candidates = _candidates(instance, cells, mirrors=mirrors)
    group = [each for each in candidates if keeps_board(each) and keeps_placed(each)]
    identity, *others = group
    rules = _rules_after(identity, instance)
    return [identity, *(each for each in others if _rules_after(each, instance) == rules)]


def _rules_after(symmetry: Symmetry, instance: Instance) -> set[Hashable]:
    """Return what the rules say after a symmetry, in parts that can be compared."""
    return {part for rule in instance.rules for part in rule.image(instance, symmetry)}


def _candidates(instance: Instance, cells: Array, *, mirrors: bool) -> Iterator[Symmetry]:
    """Yield the maps of the cells' bounding box onto itself that keep the piece set."""
    board = instance.board
    low = cells.min(axis=0).tolist()
    high = cells.max(axis=0).tolist()
    # Two axes can change places only if they are equally long, and both glued or both open.
    extents = [
        ("glued", side) if axis in board.wrap else ("open", high[axis] - low[axis])
        for axis, side in enumerate(board.size)
    ]

    def shifts_along(axis: int, motion: Motion) -> Sequence[int]:
        """Return the shifts that bring the moved box back into its place along an axis."""
        if axis in board.wrap:
            return range(max(1, board.size[axis]))
        source = motion.axes[axis]
        moved_low = low[source] if motion.signs[axis] > 0 else -high[source]
        return [low[axis] - moved_low]

    for motion in motions(board.ndim):
        keeps_box = [extents[axis] for axis in motion.axes] == extents
        if not keeps_box or (motion.mirrors and not mirrors):
            continue
        pieces = _piece_map(instance, motion)
        if pieces is None:
            continue
        shifts = [shifts_along(axis, motion) for axis in range(board.ndim)]
        for shift in itertools.product(*shifts):
            yield Symmetry(motion, shift, board.size, pieces)


def _piece_map(instance: Instance, motion: Motion) -> tuple[int, ...] | None:
    """Return the piece that each piece becomes, or ``None`` if some piece has no image.

    Pieces that differ only in name form a class. A motion must map each class onto a class of the
    same size, and pairs their members off in order.
    """
    ndim = instance.board.ndim
    alike: dict[tuple[frozenset[Shape], object], list[int]] = defaultdict(list)
    for number, piece in enumerate(instance.pieces):
        shapes = frozenset(piece.orientations(ndim))
        alike[shapes, (piece.least, piece.most, piece.weight)].append(number)
    image: dict[int, int] = {}
    for (shapes, terms_of_use), members in alike.items():
        turn = instance.pieces[members[0]].turn_in(ndim)
        # A motion that the piece may make itself only permutes its orientations.
        may_move_so = turn == "free" or (turn == "rotate" and not motion.mirrors)
        moved = shapes if may_move_so else frozenset(map(motion.image, shapes))
        partners = alike.get((moved, terms_of_use), [])
        if len(partners) != len(members):
            return None
        image.update(zip(members, partners, strict=True))
    return tuple(image[number] for number in range(len(image)))
