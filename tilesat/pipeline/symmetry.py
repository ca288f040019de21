"""Tilings up to symmetry.

Dividing by the size of the group is wrong as soon as one tiling is itself symmetric. Burnside's
lemma is right: the number of orbits is the mean, over the group, of the tilings that each symmetry
fixes. Conjugate symmetries fix equally many, so one of each class is counted.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tilesat.errors import WrongAnswer
from tilesat.model import Array, Count, Distinct, Instance, Tiling
from tilesat.model.symmetry import Symmetry, symmetries


def count_orbits(instance: Instance, question: Count, count: Callable[[Count], int]) -> int:
    """Return the number of tilings up to symmetry, given a way to ``count`` plain or fixed ones."""
    group = symmetries(instance, mirrors=question.distinct == "all")
    term = replace(question, distinct=None, mod=question.mod and question.mod * len(group))
    (_, trivial), *others = _classes(instance, group)
    total = trivial * count(term)
    if total == 0 and not (question.mod or question.weighted):
        return 0
    for symmetry, size in others:
        total += size * count(replace(term, fixed_by=symmetry))
    orbits, remainder = divmod(total, len(group))
    if remainder:
        raise WrongAnswer(f"the symmetric counts add up to no multiple of {len(group)}")
    return question.reduced(orbits)


def representative_test(instance: Instance, distinct: Distinct) -> Callable[[Tiling], bool]:
    """Return a test that exactly one tiling of each orbit passes: the least."""
    others = symmetries(instance, mirrors=distinct == "all")[1:]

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
