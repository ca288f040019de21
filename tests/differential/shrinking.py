"""Cut a failing case down, one small change at a time, until no such change keeps it failing."""

import contextlib
from dataclasses import replace

import numpy as np

from differential.covers import CoverCase
from tilesat import Board, InputError, Tiling

#: The value of each flag that asks for least.
PLAIN = {"mod": None, "distinct": None, "limit": None, "by": None}
PLAIN |= dict.fromkeys(("maximal", "weighted", "certify"), False)


def shrunk(case, fails):
    while smaller := next(filter(fails, _smaller_cases(case)), None):
        case = smaller
    return case


def _smaller_cases(case):
    if isinstance(case, CoverCase):
        yield from case.smaller()
        return
    for flag, value in PLAIN.items():
        if case.flags.get(flag, value) != value:
            yield replace(case, flags=case.flags | {flag: value})
    if case.question == "series" or "start" in case.flags:
        changes = _fewer_pieces(case.instance)  # These flags depend on the board.
    else:
        changes = [*_fewer_pieces(case.instance), *_smaller_boards(case.instance)]
    for change in changes:
        with contextlib.suppress(InputError):  # A tile placed beforehand may no longer fit.
            yield replace(case, instance=replace(case.instance, **change))


def _fewer_pieces(instance):
    pieces, tiles = instance.pieces, list(instance.placed)
    for at in range(len(tiles)):
        yield {"placed": Tiling(tiles[:at] + tiles[at + 1 :])}
    for rule in instance.rules:
        yield {"rules": [other for other in instance.rules if other is not rule]}
    for at, piece in enumerate(pieces):
        plainer = [{"weight": 1}, {"turn": None}, {"least": 0}, {"most": None}]
        if piece.area > 1:
            plainer += [{"cells": set(piece.cells) - {cell}} for cell in piece.cells]
        for others in [], *([replace(piece, **change)] for change in plainer):
            if others != [piece]:
                yield {"pieces": [*pieces[:at], *others, *pieces[at + 1 :]]}


def _smaller_boards(instance):
    board = instance.board
    for axis in board.wrap:
        yield {"board": Board.from_grid(board.grid, set(board.wrap) - {axis})}
    for axis, side in enumerate(board.size):
        for line in range(side if side > 1 else 0):
            smaller = Board.from_grid(np.delete(board.grid, line, axis), board.wrap)
            step = np.arange(board.ndim) == axis
            moved = [
                (name, [(cell - step * (cell[axis] > line)).tolist() for cell in np.array(cells)])
                for name, cells in instance.placed
            ]
            yield {"board": smaller, "placed": moved}
    for cell in sorted(board.holes | board.optional):
        grid = board.grid.copy()
        grid[cell] = 1
        yield {"board": Board.from_grid(grid, board.wrap)}
