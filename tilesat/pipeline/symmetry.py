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
from tilesat.model.symmetry import Symmetry
from tilesat.model.symmetry_group import symmetries


def count_orbits(
    instance: Instance, question: Count, count: Callable[[Count], list[int]]
) -> list[int]:
    """Return the counts up to symmetry, as a list by copies like those in `counting`.

    ``count`` answers each term of Burnside's sum: all tilings, or those ``fixed_by`` a symmetry.
    """
    group = _group(instance, question)
    _check_by_is_kept(instance, question, group)
    # The sum is divided by the size of the group, so its modulus is that many times larger.
    modulus = None if question.mod is None else question.mod * len(group)
    term = replace(question, distinct=None, mod=modulus)
    (_, acting_as_identity), *others = _classes(instance, group)
    total = [acting_as_identity * n for n in count(term)]
    # A residue or a sum of weights can be zero even though there are tilings.
    has_no_tiling = not any(total) and not question.mod and not question.weighted
    if has_no_tiling:
        return total
    for symmetry, size in others:
        fixed = count(replace(term, fixed_by=symmetry))
        total = [a + size * b for a, b in itertools.zip_longest(total, fixed, fillvalue=0)]
    if any(n % len(group) for n in total):
        raise WrongAnswer(f"the symmetric counts add up to no multiple of {len(group)}")
    return [question.reduced(n // len(group)) for n in total]


def _check_by_is_kept(instance: Instance, question: Count, group: list[Symmetry]) -> None:
    """Refuse to count ``by`` a piece that some symmetry turns into another piece."""
    if question.by is None:
        return
    kind = [piece.name for piece in instance.pieces].index(question.by)
    if swapped_with := {symmetry.pieces[kind] for symmetry in group} - {kind}:
        raise InputError(
            f"a symmetry swaps {question.by} with {instance.pieces[min(swapped_with)].name}, so "
            "--distinct joins tilings that --by sets apart"
        )


def _group(instance: Instance, question: Count | Enumerate) -> list[Symmetry]:
    """Return the symmetries, the identity first, less any that change a user's own rules."""
    group = symmetries(instance, mirrors=question.distinct == "all")
    users_rules = [rule for rule in instance.rules if rule.kind == "custom"]
    if not users_rules:
        return group
    with_them_alone = Instance(instance.board, instance.pieces, rules=users_rules)
    cover = placements(question.loosened(with_them_alone))

    def constraints_after(symmetry: Symmetry) -> set[object]:
        # An option's variable is its index plus one.
        moved = np.array(option_images(cover, symmetry, np.arange(cover.n_options)), np.int64) + 1
        # The image of each literal. A negative literal indexes from the end.
        image_of = np.concatenate([[0], moved, -moved[::-1]])
        return {
            (frozenset(image_of[list(literals)]), least, most)
            for literals, least, most in cover.constraints
        }

    unmoved = constraints_after(group[0])
    return [symmetry for symmetry in group if constraints_after(symmetry) == unmoved]


def representative_test(instance: Instance, question: Enumerate) -> Callable[[Tiling], bool]:
    """Return a test that exactly one tiling of each orbit passes: the least."""
    others = _group(instance, question)[1:]

    def is_least(tiling: Tiling) -> bool:
        own = sorted(tiling)
        return all(own <= sorted(each.of_tiling(tiling, instance.pieces)) for each in others)

    return is_least


def _classes(instance: Instance, group: list[Symmetry]) -> list[tuple[Symmetry, int]]:
    """Return one symmetry of each conjugacy class, and the number of symmetries in the class.

    Symmetries are compared by how they permute cells and pieces. The identity's class comes first,
    and may hold others too: on a board one cell thick, a flip moves nothing.
    """
    cells = np.argwhere(instance.board.grid)
    number = instance.board.numbering()

    def permutation(symmetry: Symmetry) -> Array:
        """Return the image of each cell, and then of each piece, numbered on from the cells."""
        moved = number[tuple(symmetry.of_cells(cells).T)]
        return np.append(moved, len(cells) + np.array(symmetry.pieces, np.int64))

    # Both have the shape (symmetries, cells + pieces).
    actions = np.array([permutation(symmetry) for symmetry in group])
    inverses = np.argsort(actions, axis=1)
    leader: dict[bytes, int] = {}  # From a permutation to the index of the first in its class.
    sizes: dict[int, int] = {}  # From such an index to the size of the class.
    for at, action in enumerate(actions):
        if action.tobytes() not in leader:
            # Row g is the inverse of g, followed by the action, followed by g.
            conjugates = np.take_along_axis(actions, action[inverses], axis=1)
            leader.update((conjugate.tobytes(), at) for conjugate in conjugates)
        first = leader[action.tobytes()]
        sizes[first] = sizes.get(first, 0) + 1
    return [(group[at], size) for at, size in sizes.items()]
