"""Rectangles as a CP-SAT model with one interval along each axis for each copy of a piece.

Its size does not depend on the board's. Boxes that do not overlap, and whose areas add up to
the board's, cover it; so the model serves boards whose cells are all optional, or all required.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from ortools.sat.python.cp_model import CpModel, Domain, IntervalVar, IntVar, LinearExpr

from tilesat.model import Instance, Piece, Tiling
from tilesat.model.boxes import copies_of


class Box(NamedTuple):
    """One copy of a piece. It lies at ``corner`` in the one of ``shapes`` that is ``turned`` on."""

    piece: Piece
    corner: list[IntVar]
    shapes: list[tuple[int, ...]]
    turned: list[IntVar]


def model_of(instance: Instance) -> tuple[CpModel, list[Box]]:
    """Return the model and its boxes. Copies of a piece are used in order, and lie in order."""
    board, model = instance.board, CpModel()
    boxes, reach = list[Box](), _reach(instance)
    for piece in instance.pieces:
        own = [_box(model, piece, board.size, reach) for _ in range(copies_of(piece, board.area))]
        for number, box in enumerate(own):
            (model.add_exactly_one if number < piece.least else model.add_at_most_one)(box.turned)
        for before, box in itertools.pairwise(own):
            model.add(sum(before.turned) >= sum(box.turned))
            first, second = (
                each.corner[0] * board.size[1] + each.corner[1] for each in (before, box)
            )
            for turned in box.turned:
                model.add(first < second).only_enforce_if(turned)
        boxes += own

    spans: list[list[IntervalVar]] = [[], []]
    sides: list[tuple[int, ...]] = []
    for box in boxes:
        for shape, turned in zip(box.shapes, box.turned, strict=True):
            sides.append(shape)
            for axis, (start, side) in enumerate(zip(box.corner, shape, strict=True)):
                model.add(start + side <= board.size[axis]).only_enforce_if(turned)
                spans[axis].append(
                    model.new_optional_fixed_size_interval_var(start, side, turned, "")
                )
    for hole in board.hole_array.tolist():
        sides.append((1, 1))
        for axis, start in enumerate(hole):
            spans[axis].append(model.new_fixed_size_interval_var(start, 1, ""))
    model.add_no_overlap_2d(*spans)
    for axis in 0, 1:  # What crosses a line must fit along it. This is implied, but prunes sooner.
        model.add_cumulative(spans[axis], [each[1 - axis] for each in sides], board.size[1 - axis])
    area = LinearExpr.sum([box.piece.area * turned for box in boxes for turned in box.turned])
    model.add_linear_constraint(area, board.required_area, board.area)
    return model, boxes


def tiling_of(boxes: list[Box], value: Callable[[IntVar], int]) -> Tiling:
    """Return the tiling that the values of the variables give."""
    return Tiling(
        (box.piece.name, np.add(np.argwhere(np.ones(shape)), [*map(value, box.corner)]).tolist())
        for box in boxes
        for shape, turned in zip(box.shapes, box.turned, strict=True)
        if value(turned)
    )


def _reach(instance: Instance) -> list[int]:
    """Return where a box may start: at a sum of sides, once all are pushed up and to the left."""
    limit = max(instance.board.size)
    if len(instance.board.hole_array):
        return [*range(limit)]
    sums = 1
    for piece in instance.pieces:
        for _ in range(limit if piece.most is None else min(limit, piece.most)):
            rows, columns = (sums << x + 1 for x in piece.shape_in(2)[-1])
            sums = (sums | rows | columns) % (1 << limit + 1)
    return [x for x in range(limit + 1) if sums >> x & 1]


def _box(model: CpModel, piece: Piece, size: tuple[int, ...], reach: list[int]) -> Box:
    shapes = [tuple(x + 1 for x in shape[-1]) for shape in piece.orientations(2)]
    furthest = [side - min(shape[axis] for shape in shapes) for axis, side in enumerate(size)]
    starts = (Domain.from_values([x for x in reach if x <= last] or [0]) for last in furthest)
    corner = [model.new_int_var_from_domain(each, "") for each in starts]
    return Box(piece, corner, shapes, [model.new_bool_var("") for _ in shapes])
