"""The strip solver against brute force, plain sweeps and closed forms."""

import math
import random

import numpy as np
import pytest
import reference
from flint import fmpz
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tilesat import Board, Declined, Instance, Piece, load
from tilesat.algorithms.frontier.transfer import circuit, powers
from tilesat.model.questions import Count
from tilesat.runtime.run import Run
from tilesat.solvers.contract import refusal
from tilesat.solvers.native.strip import StripSolver

MODULI = [None, 1, 2, 12, 10**6, 10**9 + 7, 2**32, 10**18, 10**18 + 9, 2**127 - 1, 3**50 * 35]


def count(instance, mod=None, weighted=False):
    question = Count(mod=mod, weighted=weighted)
    if reason := refusal(StripSolver(), instance, question):
        raise Declined(reason)
    return question.reduced(StripSolver().count(instance, question, Run()))


@st.composite
def instances(draw):
    size = draw(st.sampled_from([(2, 5), (3, 3), (5, 2), (1, 9), (2, 2, 2), (2, 1, 5)]))
    marks = st.sampled_from(draw(st.sampled_from([[1], [1] * 8 + [0], [1] * 6 + [2, 2, 0]])))
    grid = np.reshape([draw(marks) for _ in range(math.prod(size))], size)
    wrap = draw(st.sets(st.integers(0, len(size) - 1), max_size=2))
    shapes = st.sets(st.tuples(st.integers(0, 1), st.integers(0, 2)), min_size=2, max_size=3)
    turns, weights = st.sampled_from(["free", "rotate", "fixed"]), st.integers(-2, 3)
    pieces = [
        Piece(f"p{i}", sorted(draw(shapes)), turn=draw(turns), weight=draw(weights))
        for i in range(draw(st.integers(1, 2)))
    ]
    return Instance(Board.from_grid(grid, wrap), pieces)


@settings(max_examples=100)
@given(instances(), st.booleans(), st.sampled_from(MODULI))
def test_agrees_with_brute_force(instance, weighted, mod):
    try:
        found = count(instance, mod, weighted)
    except Declined:
        assume(not instance.board.wrap)
        raise
    packings = reference.packings(instance)
    expected = sum(reference.weight(instance, packing) if weighted else 1 for packing in packings)
    assert found == (expected % mod if mod else expected)


@pytest.mark.parametrize("seed", range(4))
def test_jumps_agree_with_column_by_column(seed, monkeypatch):
    chance = random.Random(seed)
    cells = [(chance.randrange(3), column) for column in chance.sample(range(1200), 4)]
    weight = [1, -3, 10**10, 0][seed]
    pieces = [*load("1x1", "L3,I2").pieces, Piece("bar", [(0, 0), (0, 1), (0, 2)], weight=weight)]
    instance = Instance(Board((3, 1200), cells[:2], cells[2:], wrap=[0] * (seed % 2)), pieces)
    found = {mod: count(instance, mod, weighted=True) for mod in MODULI}
    monkeypatch.setattr(powers, "_SHORT", math.inf)
    expected = count(instance, weighted=True)
    assert expected
    assert found == {mod: expected % mod if mod else expected for mod in MODULI}


def fibonacci(n, mod):
    a, b = 0, 1
    for bit in bin(n)[2:]:
        a, b = a * (2 * b - a) % mod, (a * a + b * b) % mod
        a, b = (b, (a + b) % mod) if bit == "1" else (a, b)
    return a


@pytest.mark.parametrize("mod", MODULI[1:])
def test_two_rows_give_fibonacci_and_lucas_numbers(mod):
    n, cut = 10**18, 123_456_789_012_345
    assert count(load((n, 2), "I2"), mod) == fibonacci(n + 1, mod)
    severed = load(Board((2, n), holes=[(0, cut), (1, cut)]), "I2")
    assert count(severed, mod) == fibonacci(cut + 1, mod) * fibonacci(n - cut, mod) % mod
    lucas = fibonacci(n - 1, mod) + fibonacci(n + 1, mod)
    assert count(load((2, n), "I2", wrap=[1]), mod) == (lucas + 2) % mod


def test_published_residues():
    assert count(load((5, 10**18), "I2"), 10**9 + 7) == 147698644
    assert count(load((6, 10**18), "I3"), 998244353) == 504751891


def test_exact_counts_are_whole():
    assert count(load((2, 200_000), "I2")) == fmpz.fib_ui(200_001)
    assert count(load((2, 3 * 10**17), "I3")) == 1
    assert count(load((3, 10**18 + 1), "I2")) == 0
    assert count(load((0, 10**18), "I2")) == 1


@pytest.mark.parametrize(
    ("instance", "reason"),
    [
        (load((2, 10**18), "I2"), "2.1e\\+17 digits"),
        (load((2, 10**18), "I2", wrap=[1]), "digits"),
        (load((2, 100), "I2:100"), "unlimited supply"),
        (load((1000, 10**9), "I2"), "1,000 cells wide"),
        (load((60, 10**9), "I2"), "60 cells wide"),
        (load((1, 4), "I3", wrap=[1]), "over 4 long"),
    ],
)
def test_refusals(instance, reason, monkeypatch):
    monkeypatch.setattr(circuit, "MOST_NODES", 10_000)
    with pytest.raises(Declined, match=reason):
        count(instance)
