"""Fold an exact cover by a symmetry, so that its solutions are the tilings that the symmetry fixes.

Such a tiling is a union of orbits of placements. So the folded items are the orbits of cells, and
the folded options are those orbits of placements whose members do not overlap.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tilesat.encodings.cover import ExactCover, Placements
from tilesat.model import Count, Question
from tilesat.model.arrays import Array, as_lists, starts_of, take_rows
from tilesat.model.symmetry import Symmetry


def cover_for(cover: Placements, question: Question) -> ExactCover:
    """Return the cover whose solutions a question is about: maximal, symmetric, or all."""
    if question.saturated:
        cover = replace(cover, to_block=cover.as_blockable())
    if isinstance(question, Count) and question.fixed_by:
        return fold(cover, question.fixed_by)
    return cover


def option_images(cover: Placements, symmetry: Symmetry, options: Array) -> list[int]:
    """Return the image of each of some placements, which the symmetry maps among themselves."""
    start, items = take_rows(cover.start, cover.items, options)
    kinds, moved = cover.kind[options].tolist(), _item_images(cover, symmetry)[items]
    before = zip(kinds, map(frozenset, as_lists(start, items)), strict=True)
    number = dict(zip(before, options.tolist(), strict=True))
    after = zip(kinds, map(frozenset, as_lists(start, moved)), strict=True)
    return [number[symmetry.pieces[kind], cells] for kind, cells in after]


def fold(cover: Placements, symmetry: Symmetry) -> ExactCover:
    """Return the folded cover. Orbits of cells keep the order of their first members."""
    cell_orbits = _cycles(_item_images(cover, symmetry).tolist())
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
    options, kinds, amounts = [], [], []
    for orbit in _cycles(option_images(cover, symmetry, np.arange(cover.n_options))):
        covered = [item for option in orbit for item in held[option]]
        if len(set(covered)) == len(covered):
            options.append(sorted({orbit_of[item] for item in covered}))
            kinds.append(kind_of[cover.kind[orbit[0]]])
            amounts.append(len(orbit))
    to_block = {
        (kind_of[kind], tuple(sorted({orbit_of[item] for item in items})))
        for kind, items in cover.to_block
    }
    return ExactCover(
        required=cover.required[[orbit[0] for orbit in cell_orbits]],
        start=starts_of(np.array([*map(len, options)], np.int64)),
        items=np.fromiter(itertools.chain.from_iterable(options), np.int64),
        kind=np.array(kinds, np.int64),
        amount=np.array(amounts, np.int64),
        pieces=pieces,
        to_block=sorted(to_block),
    )


def _item_images(cover: Placements, symmetry: Symmetry) -> Array:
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
