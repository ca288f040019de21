"""For each question, a test of answers that rests on the plain reference alone."""

import math
from collections import Counter
from dataclasses import replace
from functools import partial

import reference
import reference_routes

import tilesat
from differential.covers import CoverCase
from tilesat.model.route import RouteSpec

#: Cases beyond these are passed over: some solvers visit every solution.
MOST_NODES, MOST_PACKINGS = 6_000, 300


def judge_of(case):
    """Return a function that says whether an answer to the case is right."""
    if isinstance(case, CoverCase):
        return case.judge()
    return globals()[f"_{case.question}"](case.instance, **case.flags)


def _packings(instance, **kind):
    found = reference.packings(instance, **kind, most_nodes=MOST_NODES)
    if len(found) > MOST_PACKINGS:
        raise reference.TooMany
    return found


def _classes(instance, distinct, **kind):
    found = _packings(instance, **kind)
    if distinct:
        return list(reference.orbits(instance, found, mirrors=distinct == "all"))
    return [{packing} for packing in found]


def _is_count(number, mod):
    expected = number % mod if mod else number
    return lambda result: type(result.count) is int and result.count == expected


def _count(instance, mod=None, distinct=None, maximal=False, weighted=False, by=None):
    counts = Counter()
    if by and distinct and _is_swapped(instance, by, mirrors=distinct == "all"):
        raise reference.TooMany  # The question has no answer, and is refused.
    for own in _classes(instance, distinct, maximal=maximal):
        packing = next(iter(own))
        weight = reference.weight(instance, packing) if weighted else 1
        counts[sum(name == by for name, _ in packing)] += weight
    total = _is_count(sum(counts.values()), mod)
    reduced = {copies: n % mod if mod else n for copies, n in counts.items()}
    expected = {copies: n for copies, n in reduced.items() if n} if by else None
    return lambda result: total(result) and result.by == expected


def _is_swapped(instance, name, mirrors):
    motions = reference.motions(instance.board.ndim, mirrors)
    return any((reference.renaming(instance, m) or {}).get(name, name) != name for m in motions)


def _solve(instance, certify):
    found = _packings(instance)

    def is_right(result):
        if result.status == "tileable":
            return reference.as_set(result.tiling) in found
        return not found and (not certify or tilesat.verify(instance, result))

    return is_right


def _prove(instance, format):
    return _solve(instance, certify=True)


def _optimize(instance, goal):
    found = _packings(instance, partial=goal == "max-cover", maximal=goal == "min-maximal")
    value = partial(reference.value, instance, goal=goal)
    best = (max if goal.startswith("max") else min)(map(value, found), default=None)

    def is_right(result):
        if result.status == "untileable":
            return not found
        packing = reference.as_set(result.tiling)
        return packing in found and value(packing) == result.value == best

    return is_right


def _tilings(instance, limit, distinct):
    classes = _classes(instance, distinct)
    class_of = {packing: number for number, own in enumerate(classes) for packing in own}
    wanted = len(classes[:limit])

    def is_right(listed):
        met = Counter(class_of.get(reference.as_set(tiling)) for tiling in listed)
        return None not in met and len(met) == len(listed) == wanted

    return is_right


def _sample(instance, n, seed, approximate):
    found = set(_packings(instance))
    return lambda drawn: len(drawn) == n * bool(found) and {*map(reference.as_set, drawn)} <= found


def _estimate(instance, seed, maximal, weighted):
    packings = _packings(instance, maximal=maximal)
    total = sum(reference.weight(instance, packing) if weighted else 1 for packing in packings)

    def is_right(result):
        if result.status == "counted":
            return type(result.count) is int and result.count == total
        # This is three times the error that was asked for, which chance all but never reaches.
        return total > 0 and abs(result.log10 - math.log10(total)) < math.log10(1.3)

    return is_right


def _uses(instance):
    """Return the number of tilings, and how many of them have each placement."""
    found = _packings(instance)
    every = reference.placements(instance)
    return len(found), {tile: sum(tile in packing for packing in found) for tile in every}


def _marginals(instance, seed):
    total, uses = _uses(instance)

    def is_right(result):
        if result.status == "untileable" or not total:
            return result.status == "untileable" and not total
        shares = {(name, frozenset(cells)): p for (name, cells), p in result.by_tile().items()}
        tolerance = 1e-9 if result.status == "exact" else 0.15
        is_complete = shares.keys() == uses.keys() and len(result.p) == len(uses)
        return is_complete and all(abs(shares[t] - uses[t] / total) < tolerance for t in uses)

    return is_right


def _backbone(instance):
    total, uses = _uses(instance)

    def is_right(result):
        if result.status == "untileable" or not total:
            return result.status == "untileable" and not total
        always = {tile for tile, n in uses.items() if n == total}
        never = {tile for tile, n in uses.items() if n == 0}
        return reference.as_set(result.always) == always and reference.as_set(result.never) == never

    return is_right


def _series(instance, step, weighted, recurrence):
    board, expected = instance.board, []
    for length in range(step, board.size[-1] + 1, step):
        start = replace(
            instance, board=tilesat.Board.from_grid(board.grid[..., :length], board.wrap)
        )
        expected.append(
            sum(reference.weight(start, f) if weighted else 1 for f in _packings(start))
        )
    return lambda result: list(result.counts) == expected


def _rules(kind, start=None, end=None, **more):
    return RouteSpec(kind, tuple(cell for cell in (start, end) if cell), **more)


def _paths(instance, mod, **flags):
    return _is_count(reference_routes.brute_force(instance.board, _rules(**flags)), mod)


def _find_path(instance, **flags):
    exists = reference_routes.brute_force(instance.board, _rules(**flags)) > 0
    return lambda result: result.status == ("routed" if exists else "unroutable")
