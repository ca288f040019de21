"""Fold an exact cover by a symmetry, so that its solutions are the tilings that the symmetry fixes.

Such a tiling is a union of orbits of placements. So the folded items are the orbits of cells, and
the folded options are those orbits of placements whose members do not overlap.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tilesat.cover.exact_cover import Constraint, ExactCover, Placements, Spare
from tilesat.model import Count, Question
from tilesat.model.arrays import Array, as_lists, starts_of, take_rows
from tilesat.model.symmetry import Symmetry


def cover_for(cover: Placements, question: Question, folding: bool = True) -> ExactCover:
    """Return the cover whose solutions a question is about: maximal, symmetric, or all.

    Without ``folding``, symmetric solutions are those with each placement tied to its image.
    """
    if question.saturated:
        cover = replace(cover, to_block=cover.spares())
    if isinstance(question, Count) and question.by is not None:
        counted = np.array([piece.name == question.by for piece in cover.pieces], np.int64)
        cover = replace(cover, marks=counted[cover.kind])
    if not (isinstance(question, Count) and question.fixed_by):
        return cover
    if folding:
        return fold(cover, question.fixed_by)
    images = enumerate(option_images(cover, question.fixed_by, np.arange(cover.n_options)))
    ties = [Constraint((j + 1, -image - 1), 1, 1) for j, image in images if image != j]
    return replace(cover, constraints=[*cover.constraints, *ties])


def option_images(cover: Placements, symmetry: Symmetry, options: Array) -> list[int]:
    """Return the image of each of some placements, which the symmetry maps among themselves."""
    start, items = take_rows(cover.start, cover.items, options)
    kinds, moved = cover.kind[options].tolist(), item_images(cover, symmetry)[items]
    before = zip(kinds, map(frozenset, as_lists(start, items)), strict=True)
    number = dict(zip(before, options.tolist(), strict=True))
    after = zip(kinds, map(frozenset, as_lists(start, moved)), strict=True)
    return [number[symmetry.pieces[kind], cells] for kind, cells in after]


def fold(cover: Placements, symmetry: Symmetry) -> ExactCover:
    """Return the folded cover. Orbits of cells keep the order of their first members."""
    cell_orbits = _cycles(item_images(cover, symmetry).tolist())
    orbit_of = {item: number for number, orbit in enumerate(cell_orbits) for item in orbit}
    # Pieces that the symmetry swaps are used equally often, so they share one multiplicity.
    piece_orbits = _cycles(symmetry.pieces)
    kind_of = {kind: number for number, orbit in enumerate(piece_orbits) for kind in orbit}
    pieces = [
        replace(first, least=first.least * len(orbit), most=first.most and first.most * len(orbit))
        for orbit in piece_orbits
        for first in [cover.pieces[orbit[0]]]
    ]
    held = as_lists(cover.start, cover.items)
    options, kinds, amounts, marks = [], [], [], []
    literal_of: dict[int, int] = {}
    for orbit in _cycles(option_images(cover, symmetry, np.arange(cover.n_options))):
        covered = [item for option in orbit for item in held[option]]
        if len(set(covered)) == len(covered):
            options.append(sorted({orbit_of[item] for item in covered}))
            kinds.append(kind_of[cover.kind[orbit[0]]])
            amounts.append(len(orbit))
            marks.append(0 if cover.marks is None else cover.marks[orbit].sum())
            literal_of |= {s * (j + 1): s * len(options) for j in orbit for s in (1, -1)}
    to_block = {
        Spare(kind_of[kind], tuple(sorted({orbit_of[item] for item in items})), bars)
        for kind, items, bars in cover.to_block
    }
    return ExactCover(
        required=cover.required[[orbit[0] for orbit in cell_orbits]],
        start=starts_of(np.array([*map(len, options)], np.int64)),
        items=np.fromiter(itertools.chain.from_iterable(options), np.int64),
        kind=np.array(kinds, np.int64),
        amount=np.array(amounts, np.int64),
        pieces=pieces,
        to_block=sorted(to_block),
        constraints=[_folded(constraint, literal_of) for constraint in cover.constraints],
        marks=None if cover.marks is None else np.array(marks, np.int64),
    )


def _folded(constraint: Constraint, literal_of: dict[int, int]) -> Constraint:
    """A placement that overlaps its own image is never chosen, so its negative is always true."""
    certain = sum(x < 0 and x not in literal_of for x in constraint.literals)
    literals = [literal_of[x] for x in constraint.literals if x in literal_of]
    return Constraint(literals, constraint.least - certain, constraint.most - certain)


def item_images(cover: Placements, symmetry: Symmetry) -> Array:
    """Return the image of each cell."""
    number = np.zeros(symmetry.size, np.int64)
    number[tuple(cover.cells.T)] = np.arange(cover.n_items)
    images: Array = number[tuple(symmetry.of_cells(cover.cells).T)]
    return images


def _cycles(permutation: Sequence[int]) -> list[list[int]]:
    cycles, seen = [], set()
    for first in range(len(permutation)):
        if first not in seen:
            cycle = [first]
            while (following := permutation[cycle[-1]]) != first:
                cycle.append(following)
            seen.update(cycle)
            cycles.append(cycle)
    return cycles
