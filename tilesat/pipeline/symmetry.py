"""Tilings up to symmetry.

Dividing by the size of the group is wrong as soon as one tiling is itself symmetric. Burnside's
lemma is right: the number of orbits is the mean, over the group, of the tilings that each symmetry
fixes. Conjugate symmetries fix equally many, so one of each class is counted.
"""

import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tilesat.cover.folding import option_images
from tilesat.cover.placing import placements
from tilesat.errors import InputError, WrongAnswer
from tilesat.model import Array, Count, Enumerate, Instance, Tiling
from tilesat.model.symmetry import Symmetry, symmetries


def count_orbits(
    instance: Instance, question: Count, count: Callable[[Count], list[int]]
) -> list[int]:
    """Return the counts up to symmetry, given a way to ``count`` plain or fixed tilings."""
    group = _group(instance, question)
    for kind, piece in enumerate(instance.pieces):
        if piece.name == question.by and (twins := {g.pieces[kind] for g in group} - {kind}):
            raise InputError(
                f"a symmetry swaps {piece.name} with {instance.pieces[min(twins)].name}, so "
                "--distinct joins tilings that --by sets apart"
            )
    term = replace(question, distinct=None, mod=question.mod and question.mod * len(group))
    (_, trivial), *others = _classes(instance, group)
    total = [trivial * n for n in count(term)]
    for symmetry, size in others if any(total) or question.mod or question.weighted else ():
        fixed = count(replace(term, fixed_by=symmetry))
        total = [a + size * b for a, b in itertools.zip_longest(total, fixed, fillvalue=0)]
    if any(n % len(group) for n in total):
        raise WrongAnswer(f"the symmetric counts add up to no multiple of {len(group)}")
    return [question.reduced(n // len(group)) for n in total]


def _group(instance: Instance, question: Count | Enumerate) -> list[Symmetry]:
    """A symmetry keeps the users' own rules if it maps their constraints onto each other."""
    group = symmetries(instance, mirrors=question.distinct == "all")
    if not (own := [rule for rule in instance.rules if rule.kind == "custom"]):
        return group
    cover = placements(question.loosened(Instance(instance.board, instance.pieces, rules=own)))

    def said(symmetry: Symmetry) -> set[object]:
        image = np.array(option_images(cover, symmetry, np.arange(cover.n_options)), np.int64) + 1
        literal = np.concatenate([[0], image, -image[::-1]])
        return {(frozenset(literal[list(t.literals)]), t.least, t.most) for t in cover.constraints}

    unmoved = said(group[0])
    return [each for each in group if said(each) == unmoved]


def representative_test(instance: Instance, question: Enumerate) -> Callable[[Tiling], bool]:
    """Return a test that exactly one tiling of each orbit passes: the least."""
    others = _group(instance, question)[1:]

    def is_least(tiling: Tiling) -> bool:
        own = sorted(tiling)
        return all(own <= sorted(each.of_tiling(tiling, instance.pieces)) for each in others)

    return is_least


def _classes(instance: Instance, group: list[Symmetry]) -> list[tuple[Symmetry, int]]:
    """Return one symmetry of each conjugacy class, and how many act like it.

    The identity leads. It need not be alone: on a board one cell thick, a flip moves nothing.
    """
    cells = np.argwhere(instance.board.grid)
    number = instance.board.numbering()

    def permutation(symmetry: Symmetry) -> Array:
        moved = number[tuple(symmetry.of_cells(cells).T)]
        return np.append(moved, len(cells) + np.array(symmetry.pieces, np.int64))

    actions = np.array([permutation(symmetry) for symmetry in group])
    inverses = np.argsort(actions, axis=1)
    leader: dict[bytes, int] = {}
    sizes: dict[int, int] = {}
    for at, action in enumerate(actions):
        if action.tobytes() not in leader:
            conjugates = np.take_along_axis(actions, action[inverses], axis=1)
            leader.update((conjugate.tobytes(), at) for conjugate in conjugates)
        first = leader[action.tobytes()]
        sizes[first] = sizes.get(first, 0) + 1
    return [(group[at], size) for at, size in sizes.items()]
