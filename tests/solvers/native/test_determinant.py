"""Kasteleyn's determinant against brute force, a plain sweep and the product formula."""

import math
from collections import Counter

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from instances_for_tests import run_on

from tilesat import Board, Instance, Piece, load
from tilesat.model.questions import Count
from tilesat.solvers.contract import refusal
from tilesat.solvers.native.determinant import DeterminantSolver


def count(instance, jobs=1, **asked):
    question = Count(**asked)
    assert refusal(DeterminantSolver(), instance, question) is None
    return question.reduced(DeterminantSolver().count(instance, question, run_on(jobs)))


def dominoes(flat, upright):
    shapes = {"flat": ((0, 1), flat), "upright": ((1, 0), upright)}
    return [Piece(n, [(0, 0), end], turn="fixed", weight=w) for n, (end, w) in shapes.items()]


def swept(board, flat=1, upright=1):
    ways = {frozenset(): 1}
    for r, c in board.cells:
        after = Counter()
        for covered, n in ways.items():
            if (r, c) in covered:
                after[covered - {(r, c)}] += n
                continue
            for other, weight in (((r, c + 1), flat), ((r + 1, c), upright)):
                if other in board and other not in covered:
                    after[covered | {other}] += n * weight
        ways = after
    return ways[frozenset()]


@given(st.integers(0, 4), st.integers(0, 5), st.data())
def test_agrees_with_brute_force(rows, cols, data):
    cells = Board((rows, cols)).cells
    holes = data.draw(st.sets(st.sampled_from(cells), max_size=4)) if cells else ()
    pieces = data.draw(st.sampled_from([dominoes(2, -3), dominoes(1, 1)[:1], []]))
    instance = Instance(Board((rows, cols), holes), pieces)
    packings = reference.packings(instance)
    assert count(instance) == len(packings)
    assert count(instance, weighted=True) == sum(reference.weight(instance, f) for f in packings)


@pytest.mark.parametrize("seed", range(30))
def test_scattered_holes_of_odd_area(seed):
    chance = np.random.default_rng(seed)
    size = (8, 10) if seed % 2 else (10, 7)
    cells = Board(size).cells
    colours = [[cell for cell in cells if sum(cell) % 2 == colour] for colour in (0, 1)]
    board = Board(size, np.vstack([chance.choice(c, 1 + seed % 4, False) for c in colours]))
    weights = [(1, 1), (-2, 5), (10**30, 1)][seed % 3]
    assert count(Instance(board, dominoes(*weights)), weighted=True) == swept(board, *weights)


def test_an_island_in_a_hole():
    grid = np.ones((11, 11), int)
    grid[2:9, 2:9] = 0
    grid[3:8, 3:8] = 1
    grid[5, 5] = 0
    board = Board.from_grid(grid)
    assert count(load(board, "I2")) == swept(board) > 1000


def test_two_pieces_of_one_shape_are_told_apart():
    assert count(load("4x4", "I2,1x2")) == 36 * 2**8


@pytest.mark.parametrize("jobs", [1, 2])
def test_aztec_diamond_and_square(jobs):
    diamond = np.fromfunction(lambda r, c: abs(r - 19.5) + abs(c - 19.5) <= 20, (40, 40))
    assert count(load(Board.from_grid(diamond), "I2"), jobs) == 2 ** (20 * 21 // 2)
    found = count(load("32x32", "I2"), jobs)
    terms = [4 * math.cos(math.pi * k / 33) ** 2 for k in range(1, 17)]
    assert math.log(found) == pytest.approx(sum(math.log(a + b) for a in terms for b in terms))
    assert math.isqrt(found >> 16) ** 2 << 16 == found
    assert count(load("32x32", "I2"), jobs, mod=10**6) == found % 10**6


@pytest.mark.parametrize(
    ("instance", "reason"),
    [
        (load("4x4", "I2", wrap=[0]), "flat board"),
        (load("2x2x2", "I2"), "flat board"),
        (load(Board((4, 4), optional=[(0, 0)]), "I2"), "optional"),
        (load("4x4", "I2,I1"), "only dominoes"),
        (load("4x4", "I2:8"), "unlimited"),
        (load((2, 10**18), "I2"), "too large"),
    ],
)
def test_refusals(instance, reason):
    assert reason in refusal(DeterminantSolver(), instance, Count())
