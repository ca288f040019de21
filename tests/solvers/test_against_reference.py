"""Every general solver, with presolve and without, against the plain backtracker."""

from collections import Counter
from dataclasses import replace
from functools import partial

import pytest
import reference
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from instances_for_tests import ask, instances

from tilesat import Board, Instance, Piece, Tiling
from tilesat.encodings.cardinality import ENCODINGS
from tilesat.model.questions import Count, Enumerate, Optimize, Solve

GENERAL = ["sat", "cpsat", "dlx", "bitboard", "backtrack", "profile", "dictionary", "auto"]
VARIANTS = ["backtrack:early_exit=off,kenyon=off", "profile:columns", "profile:antidiagonals"]
GOALS = ["min-pieces", "min-weight", "max-weight", "max-cover", "min-maximal"]


def few(instance, **kind):
    found = reference.packings(instance, **kind)
    assume(len(found) <= 400)
    return found


@pytest.mark.parametrize("solver", GENERAL + VARIANTS)
@given(instance=instances(), presolve=st.booleans())
def test_solve_count_and_list(solver, instance, presolve):
    expected = few(instance)
    assert ask(instance, Count(), solver, presolve).count == len(expected)
    listed = ask(instance, Enumerate(), solver, presolve)
    assert Counter(map(reference.as_set, listed)) == Counter(expected)
    result = ask(instance, Solve(), solver, presolve)
    if expected:
        assert reference.as_set(result.tiling) in expected
    else:
        assert result.status == "untileable"


@pytest.mark.parametrize("encoding", ENCODINGS)
@settings(max_examples=40)
@given(instance=instances(), seed=st.integers(0, 2))
def test_every_encoding_counts_right(encoding, instance, seed):
    expected = few(instance)
    assert ask(instance, Count(), f"sat:encoding={encoding}", seed=seed).count == len(expected)


@pytest.mark.parametrize("solver", GENERAL)
@settings(max_examples=40)
@given(
    instance=instances(),
    presolve=st.booleans(),
    weighted=st.booleans(),
    mod=st.sampled_from([None, None, 1, 6, 2**32 - 1, 2**32, 2**63 - 1, 10**30]),
)
def test_weights_and_moduli(solver, instance, presolve, weighted, mod):
    expected = sum(
        reference.weight(instance, packing) if weighted else 1 for packing in few(instance)
    )
    result = ask(instance, Count(mod, weighted), solver, presolve)
    assert result.count == (expected % mod if mod else expected)


@pytest.mark.parametrize("solver", ["sat", "cpsat", "profile", "dictionary", "auto"])
@given(instance=instances(9), presolve=st.booleans())
def test_maximal_fills(solver, instance, presolve):
    expected = few(instance, maximal=True)
    assert ask(instance, Count(maximal=True), solver, presolve).count == len(expected)


@pytest.mark.parametrize("solver", ["cpsat", "profile", "truncated", "auto"])
@settings(max_examples=100)
@given(instance=instances(9), presolve=st.booleans(), goal=st.sampled_from(GOALS))
def test_optimum(solver, instance, presolve, goal):
    packings = reference.packings(
        instance, partial=goal == "max-cover", maximal=goal == "min-maximal"
    )

    value = partial(reference.value, instance, goal=goal)
    result = ask(instance, Optimize(goal), solver, presolve)
    if not packings:
        assert result.status == "untileable"
        return
    assert result.value == (max if goal.startswith("max") else min)(map(value, packings))
    assert reference.as_set(result.tiling) in packings
    assert value(reference.as_set(result.tiling)) == result.value


@pytest.mark.parametrize("solver", ["sat", "cpsat", "dlx", "bitboard", "profile", "auto"])
@settings(max_examples=40)
@given(instance=instances(9), mirrors=st.booleans(), presolve=st.booleans(), maximal=st.booleans())
def test_distinct(solver, instance, mirrors, presolve, maximal):
    assume(not instance.board.holes)
    instance = replace(instance, pieces=[replace(p, turn="free") for p in instance.pieces])
    maximal &= solver not in ("dlx", "bitboard")
    distinct = "all" if mirrors else "rotations"
    expected = reference.orbits(instance, few(instance, maximal=maximal), mirrors)
    question = Count(distinct=distinct, maximal=maximal)
    assert ask(instance, question, solver, presolve).count == len(expected)
    if not maximal and solver == "auto":
        listed = [*map(reference.as_set, ask(instance, Enumerate(distinct=distinct)))]
        assert [sum(packing in orbit for packing in listed) for orbit in expected] == [1] * len(
            expected
        )
        assert ask(instance, replace(question, mod=4), solver).count == len(expected) % 4


@given(instance=instances(), presolve=st.booleans(), data=st.data())
def test_tiles_placed_beforehand(instance, presolve, data):
    packings = [packing for packing in few(instance) if packing]
    assume(packings)
    name, cells = min(data.draw(st.sampled_from(packings)), key=lambda tile: min(tile[1]))
    started = replace(instance, placed=Tiling([(name, sorted(cells))]))
    expected = [packing for packing in packings if (name, cells) in packing]
    total = sum(reference.weight(instance, packing) for packing in expected)
    assert ask(started, Count(weighted=True), "auto", presolve).count == total
    assert Counter(map(reference.as_set, ask(started, Enumerate(), "dlx", presolve))) == Counter(
        expected
    )


@given(instance=instances(), solid=st.sampled_from([(2, 2, 2), (2, 2, 3)]), jobs=st.integers(1, 2))
def test_puzzles_in_space(instance, solid, jobs):
    once = [replace(piece, least=1, most=1) for piece in instance.pieces[:2] if piece.name != "I1"]
    puzzle = Instance(Board(solid), [*once, Piece("I1", [(0, 0)])])
    expected = reference.packings(puzzle)
    assert ask(puzzle, Count(), "bitboard", jobs=jobs).count == len(expected)
    listed = ask(puzzle, Enumerate(limit=50), "bitboard")
    assert len(set(map(reference.as_set, listed)) & set(expected)) == min(50, len(expected))


@pytest.mark.parametrize("solver", ["dlx", "bitboard"])
@settings(max_examples=25)
@given(instance=instances())
def test_shards_add_up(solver, instance):
    assert ask(instance, Count(), solver, jobs=2).count == len(few(instance))
