"""The public automaton, and the script that is built on it."""

import itertools
import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from tilesat import Declined, InputError
from tilesat.algorithms.frontier.transfer import circuit
from tilesat.strips import Automaton

colourings = runpy.run_path(Path(__file__).parents[2] / "scripts/benchmarks/btcode_j.py")[
    "colourings"
]

entries = st.sampled_from([0, 0, 1, 1, 2, -1, 6, 2**70])


@given(
    st.lists(st.lists(entries, min_size=4, max_size=4), min_size=4, max_size=4),
    st.sampled_from([0, 1, 7, 100, 2000]),
    st.sampled_from([None, 1, 2, 8, 360, 2**20, 2**61 - 1, 10**30]),
)
def test_counts_are_powers_of_the_matrix(matrix, length, mod):
    automaton = Automaton(0, lambda state: enumerate(matrix[state]), lambda state: state - 1)
    row = np.linalg.matrix_power(np.array(matrix, object), length)[0]
    expected = sum(ways * (state - 1) for state, ways in enumerate(row))
    assert automaton.count(length, mod) == (expected % mod if mod else expected)
    if 0 < length <= 100:
        assert automaton.series(length).counts[-1] == expected


def test_no_walk_is_accepted():
    never = Automaton(0, lambda state: [(1 - state, 1)], lambda state: False)
    assert never.count(10**18) == never.count(10**18, 10) == 0
    assert never.series(2).counts == (0, 0)
    assert never.series(2).recurrence.generating_function == "0"


@pytest.mark.parametrize(("n", "k"), [(1, 1), (1, 2), (2, 1), (3, 1), (5, 2), (4, 3), (2, 5)])
def test_btcode_j_against_every_colouring(n, k):
    def valid(grid):
        patches = (ndimage.find_objects(ndimage.label(grid == c)[0]) for c in range(k))
        return all(cols.stop - cols.start <= 2 for _, cols in itertools.chain(*patches))

    grids = (np.reshape(cells, (2, n)) for cells in itertools.product(range(k), repeat=2 * n))
    assert colourings(k).count(n) == sum(map(valid, grids))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: Automaton(0, lambda state: [1]).count(3), "not a pair"),
        (lambda: Automaton(0, lambda state: [(0, 0.5)]).count(3), "whole number"),
        (lambda: Automaton(0, lambda state: [([], 1)]).count(3), "hashable"),
        (lambda: Automaton(0, lambda state: [], lambda state: None).count(3), "accept"),
        (lambda: Automaton(0, lambda state: []).count(-1), "at least 0"),
        (lambda: Automaton(0, lambda state: []).count(1, mod=0), "at least 1"),
    ],
)
def test_bad_input(ask, message):
    with pytest.raises(InputError, match=message):
        ask()


def test_endless_states_are_refused(monkeypatch):
    monkeypatch.setattr(circuit, "MOST_NODES", 1000)
    with pytest.raises(Declined, match="over 1,000 states"):
        Automaton(0, lambda state: [(state + 1, 1)]).count(5)
