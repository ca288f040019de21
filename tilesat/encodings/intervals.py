"""Rectangles as a CP-SAT model with one interval along each axis for each copy of a piece.

Each copy is a *box*. The model has no variable for a cell, so a large board costs little. Boxes
that do not overlap, and whose areas add up to the board's, cover it. So the model serves boards
whose cells are all optional, or all required.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from ortools.sat.python.cp_model import CpModel, Domain, IntervalVar, IntVar, LinearExpr

from tilesat.model import Board, Cell, Instance, Piece, Tiling
from tilesat.model.boxes import copies_of


class Box(NamedTuple):
    """One copy of a piece. It lies at ``corner``, in the one of ``shapes`` that is ``present``."""

    piece: Piece
    corner: list[IntVar]
    #: The sides of each orientation.
    shapes: list[tuple[int, ...]]
    #: A Boolean for each shape. None is true if the copy is not used.
    present: list[IntVar]


def model_of(instance: Instance) -> tuple[CpModel, list[Box]]:
    """Return the model and its boxes."""
    board = instance.board
    model = CpModel()
    starts = _normal_starts(instance)
    boxes: list[Box] = []
    for piece in instance.pieces:
        n_copies = copies_of(piece, board.area)
        copies = [_new_box(model, piece, board.size, starts) for _ in range(n_copies)]
        _add_usage(model, copies, piece.least)
        _add_order(model, copies, width=board.size[1])
        boxes += copies
    _add_no_overlap(model, boxes, board)
    areas = [box.piece.area * present for box in boxes for present in box.present]
    model.add_linear_constraint(LinearExpr.sum(areas), board.required_area, board.area)
    return model, boxes


def tiling_of(boxes: list[Box], value: Callable[[IntVar], int]) -> Tiling:
    """Return the tiling that the values of the variables give."""
    tiles = []
    for box in boxes:
        for shape, present in zip(box.shapes, box.present, strict=True):
            if value(present):
                corner = [value(coordinate) for coordinate in box.corner]
                cells = np.argwhere(np.ones(shape)) + corner
                tiles.append((box.piece.name, cells.tolist()))
    return Tiling(tiles)


def _normal_starts(instance: Instance) -> list[int]:
    """Return the coordinates at which a box may start, which are known as normal patterns.

    Any packing can be pushed up and to the left until each box starts at a sum of other boxes'
    sides. A hole can stop a box anywhere, so with holes every coordinate is allowed.
    """
    limit = max(instance.board.size)
    if len(instance.board.hole_array):
        return list(range(limit))
    within_limit = (1 << (limit + 1)) - 1
    sums = 1  # Bit x is set if some sides add up to x.
    for piece in instance.pieces:
        height, width = _sides(piece.shape_in(2))
        n_copies = limit if piece.most is None else min(limit, piece.most)
        for _ in range(n_copies):
            sums = (sums | sums << height | sums << width) & within_limit
    return [x for x in range(limit + 1) if sums >> x & 1]


def _sides(rectangle: Sequence[Cell]) -> tuple[int, ...]:
    """Return the sides of a rectangle whose cells run in reading order from the origin."""
    return tuple(x + 1 for x in rectangle[-1])


def _new_box(model: CpModel, piece: Piece, size: tuple[int, ...], starts: list[int]) -> Box:
    shapes = [_sides(cells) for cells in piece.orientations(2)]
    corner = []
    for axis, length in enumerate(size):
        last_start = length - min(shape[axis] for shape in shapes)
        # A box that fits nowhere is never present, but its corner still needs a value.
        values = [x for x in starts if x <= last_start] or [0]
        corner.append(model.new_int_var_from_domain(Domain.from_values(values), ""))
    return Box(piece, corner, shapes, present=[model.new_bool_var("") for _ in shapes])


def _add_usage(model: CpModel, copies: list[Box], least: int) -> None:
    """Give each copy of a piece at most one shape, and the first ``least`` of them exactly one."""
    for box in copies[:least]:
        model.add_exactly_one(box.present)
    for box in copies[least:]:
        model.add_at_most_one(box.present)


def _add_order(model: CpModel, copies: list[Box], width: int) -> None:
    """Break the symmetry of a piece's copies: they are used in order, and lie in reading order."""
    for earlier, later in itertools.pairwise(copies):
        model.add(sum(earlier.present) >= sum(later.present))
        earlier_cell = earlier.corner[0] * width + earlier.corner[1]
        later_cell = later.corner[0] * width + later.corner[1]
        for present in later.present:
            model.add(earlier_cell < later_cell).only_enforce_if(present)


def _add_no_overlap(model: CpModel, boxes: list[Box], board: Board) -> None:
    """Keep the boxes on the board, apart from each other, and off the holes."""
    intervals: list[list[IntervalVar]] = [[], []]  # By axis, and then by rectangle.
    rectangles: list[tuple[int, ...]] = []
    for box in boxes:
        for shape, present in zip(box.shapes, box.present, strict=True):
            rectangles.append(shape)
            for axis, (start, side) in enumerate(zip(box.corner, shape, strict=True)):
                model.add(start + side <= board.size[axis]).only_enforce_if(present)
                interval = model.new_optional_fixed_size_interval_var(start, side, present, "")
                intervals[axis].append(interval)
    for hole in board.hole_array.tolist():
        rectangles.append((1, 1))
        for axis, start in enumerate(hole):
            intervals[axis].append(model.new_fixed_size_interval_var(start, 1, ""))
    model.add_no_overlap_2d(*intervals)
    # What crosses a line must fit along it. This is implied, but prunes sooner.
    for axis, other_axis in (0, 1), (1, 0):
        demands = [sides[other_axis] for sides in rectangles]
        model.add_cumulative(intervals[axis], demands, board.size[other_axis])
