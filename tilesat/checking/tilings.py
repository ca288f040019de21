"""The checker that every tiling passes before it leaves the library.

It shares no code with the solvers. `model.fit`, which says whether tiles lie properly on a board,
even turns the pieces by a method of its own.
"""

from collections import Counter

import numpy as np

from tilesat.cover.named_cover import NamedCover, Problem
from tilesat.model import HOLE, REQUIRED, Array, Instance, Tiling
from tilesat.model.fit import misplaced, room_for


def fault_in(
    problem: Problem, tiling: Tiling, *, gaps: bool = False, maximal: bool = False
) -> str | None:
    """Return what is wrong with a tiling, or ``None`` if nothing is.

    With ``gaps`` cells may stay uncovered. With ``maximal`` they may too, but only if no further
    piece can be added within the piece counts and the rules.
    """
    if isinstance(problem, NamedCover):
        return _fault_in_solution(problem, tiling)
    fault = (
        misplaced(problem.board, problem.pieces, tiling)
        or _missing_piece(problem, tiling)
        or _broken_rule(problem, tiling)
    )
    if fault:
        return fault
    uncovered = problem.board.grid.copy()
    if len(tiling):
        uncovered[tuple(tiling.cells.T)] = HOLE
    if maximal:
        return _piece_that_fits(problem, tiling, uncovered != HOLE)
    if not gaps and (uncovered == REQUIRED).any():
        return f"cell {np.argwhere(uncovered == REQUIRED)[0].tolist()} is not covered"
    return None


def _missing_piece(instance: Instance, tiling: Tiling) -> str | None:
    """Return the fault if a piece is used too seldom, or a tile placed beforehand is absent."""
    used = tiling.uses()
    for piece in instance.pieces:
        if used[piece.name] < piece.least:
            return f"{piece.name} is used {used[piece.name]} times, not {piece.supply}"
    absent = set(instance.placed) - set(tiling) if len(instance.placed) else set()
    if absent:
        tile = min(absent)
        return f"the {tile.piece} placed beforehand at {list(tile.cells[0])} is missing"
    return None


def _broken_rule(instance: Instance, tiling: Tiling) -> str | None:
    for rule in instance.rules:
        if fault := rule.fault(instance, tiling):
            return fault
    return None


def _piece_that_fits(instance: Instance, tiling: Tiling, is_free: Array) -> str | None:
    """Return the fault if the packing is not maximal: one more piece fits, and breaks no rule."""
    used = tiling.uses()
    in_supply = [p for p in instance.pieces if p.most is None or used[p.name] < p.most]
    for name, cells in room_for(in_supply, is_free, instance.board):
        with_one_more = Tiling.join([tiling, Tiling([(name, cells)])])
        if not _broken_rule(instance, with_one_more):
            return f"one more {name} fits at {cells}"
    return None


def _fault_in_solution(cover: NamedCover, tiling: Tiling) -> str | None:
    """Check the chosen options against the items as they were read, and not as solvers see them.

    Each tile is an option, named by its number from 1, and its cell ``(0, i)`` is item ``i``.
    """
    times_held = Counter[int]()
    colours_given = set()
    chosen = set()
    for name, cells in tiling:
        # 0 is no option's number. The length is tested since `int` refuses a huge string of digits.
        number = int(name) if name.isdecimal() and len(name) < 20 else 0
        if not 1 <= number <= len(cover.options) or number in chosen:
            return f"there is no option {name!r:.40}, or it is chosen twice"
        items = cover.options[number - 1]
        if cells != tuple((0, item) for item in items):
            return f"option {number} does not hold the items {[*map(list, cells)]}"
        chosen.add(number)
        colours = cover.option_colours[number - 1] if cover.option_colours else [""] * len(items)
        for held, colour in zip(items, colours, strict=True):
            # All options that give an item one colour hold it once between them.
            is_held_already = colour != "" and (held, colour) in colours_given
            if not is_held_already:
                times_held[held] += 1
            colours_given.add((held, colour))
    for number, item in enumerate(cover.named_items):
        if not item.least <= times_held[number] <= item.most:
            if any(held == number and colour for held, colour in colours_given):
                return f"the chosen options do not agree on the colour of item {item.name}"
            return f"item {item.name} is in {times_held[number]} of the chosen options"
    return None
