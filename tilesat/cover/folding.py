"""Fold an exact cover by a symmetry, so that its solutions are the tilings that the symmetry fixes.

Such a tiling is a union of orbits of placements. So the folded items are the orbits of cells, and
the folded options are those orbits of placements whose members do not overlap.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tilesat.cover.exact_cover import Constraint, ExactCover, Spare, Supply
from tilesat.cover.placements import Placements
from tilesat.model.arrays import Array, as_lists, starts_of, take_rows
from tilesat.model.symmetry import Symmetry


def item_images(cover: Placements, symmetry: Symmetry) -> Array:
    """Return, for each item, the item to which the symmetry moves its cell."""
    item_at = np.zeros(symmetry.size, np.int64)
    item_at[tuple(cover.cells.T)] = np.arange(cover.n_items)
    images: Array = item_at[tuple(symmetry.of_cells(cover.cells).T)]
    return images


def option_images(cover: Placements, symmetry: Symmetry, options: Array) -> list[int]:
    """Return the image of each of some placements, which the symmetry maps among themselves."""
    start, items = take_rows(cover.start, cover.items, options)
    kinds = cover.kind[options].tolist()
    moved_items = item_images(cover, symmetry)[items]
    # A placement is known by its kind and its set of items, so its image is looked up by those.
    before = zip(kinds, map(frozenset, as_lists(start, items)), strict=True)
    option_with = dict(zip(before, options.tolist(), strict=True))
    after = zip(kinds, map(frozenset, as_lists(start, moved_items)), strict=True)
    return [option_with[symmetry.pieces[kind], cells] for kind, cells in after]


def with_ties(cover: Placements, symmetry: Symmetry) -> Placements:
    """Return the unfolded cover, in which a placement is chosen exactly when its image is."""
    images = option_images(cover, symmetry, np.arange(cover.n_options))
    # Exactly one of "option" and "not image" is true, which makes the two equal.
    ties = [
        Constraint((option + 1, -(image + 1)), 1, 1)
        for option, image in enumerate(images)
        if image != option
    ]
    return replace(cover, constraints=[*cover.constraints, *ties])


def fold(cover: Placements, symmetry: Symmetry) -> ExactCover:
    """Return the folded cover. Orbits of cells keep the order of their first members."""
    cell_orbits = _cycles(item_images(cover, symmetry).tolist())
    piece_orbits = _cycles(symmetry.pieces)
    new_item = _orbit_numbers(cell_orbits)
    new_kind = _orbit_numbers(piece_orbits)
    held = as_lists(cover.start, cover.items)

    option_orbits = []
    rows = []
    for orbit in _cycles(option_images(cover, symmetry, np.arange(cover.n_options))):
        covered = [item for option in orbit for item in held[option]]
        members_are_disjoint = len(set(covered)) == len(covered)
        if members_are_disjoint:
            option_orbits.append(orbit)
            rows.append(sorted({new_item[item] for item in covered}))

    new_option = _orbit_numbers(option_orbits)
    spares = {
        Spare(new_kind[kind], tuple(sorted({new_item[item] for item in items})), forbidden_by)
        for kind, items, forbidden_by in cover.spares
    }
    marks = None
    if cover.marks is not None:
        marks = np.array([cover.marks[orbit].sum() for orbit in option_orbits], np.int64)
    return ExactCover(
        required=cover.required[[orbit[0] for orbit in cell_orbits]],
        start=starts_of(np.array([*map(len, rows)], np.int64)),
        items=np.fromiter(itertools.chain.from_iterable(rows), np.int64),
        kind=np.array([new_kind[cover.kind[orbit[0]]] for orbit in option_orbits], np.int64),
        amount=np.array([*map(len, option_orbits)], np.int64),
        supplies=[_pooled(cover.supplies[orbit[0]], len(orbit)) for orbit in piece_orbits],
        constraints=[_folded(constraint, new_option) for constraint in cover.constraints],
        spares=sorted(spares),
        marks=marks,
    )


def _pooled(supply: Supply, pieces: int) -> Supply:
    """Return the joint supply of an orbit of so many ``pieces``, which are used equally often."""
    most = None if supply.most is None else pieces * supply.most
    return supply._replace(least=pieces * supply.least, most=most)


def _folded(constraint: Constraint, new_option: dict[int, int]) -> Constraint:
    """Return a constraint restated on the orbits of placements.

    A placement whose orbit overlaps itself is missing from ``new_option``. It is never chosen, so
    its literal is false, and its negated literal is true and counts towards the bounds.
    """
    literals = []
    always_true = 0
    for literal in constraint.literals:
        orbit = new_option.get(abs(literal) - 1)
        if orbit is not None:
            literals.append(orbit + 1 if literal > 0 else -(orbit + 1))
        elif literal < 0:
            always_true += 1
    return Constraint(literals, constraint.least - always_true, constraint.most - always_true)


def _orbit_numbers(orbits: list[list[int]]) -> dict[int, int]:
    return {member: number for number, orbit in enumerate(orbits) for member in orbit}


def _cycles(permutation: Sequence[int]) -> list[list[int]]:
    cycles = []
    seen: set[int] = set()
    for first in range(len(permutation)):
        if first in seen:
            continue
        cycle = [first]
        while permutation[cycle[-1]] != first:
            cycle.append(permutation[cycle[-1]])
        seen.update(cycle)
        cycles.append(cycle)
    return cycles
