"""The plug DP against a search over edge sets, and against published counts."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from instances_for_tests import run_on
from reference_routes import brute_force

from tilesat.algorithms.frontier.plug import counts, sweep
from tilesat.errors import Declined
from tilesat.model.board import Board
from tilesat.model.route import Route, RouteSpec, route_fault
from tilesat.runtime.run import Run


def count(board, *rules, mod=None, jobs=1, **more):
    found = sweep.count_routes(board, RouteSpec(*rules, **more), mod, run_on(jobs).with_memory(4e9))
    return found if mod is None else found % mod


@st.composite
def problems(draw):
    kind = draw(st.sampled_from(["path", "path", "cycle", "loops", "loops"]))
    rows = draw(st.sampled_from([4, 3, 4, 2, 1]))
    cols = draw(st.sampled_from([3, 12 // rows, 2] if kind == "path" else [4, 5, 3]))
    marks = st.sampled_from(draw(st.sampled_from([[1], [1] * 9 + [0], [1, 1, 1, 1, 2, 2, 0]])))
    grid = np.reshape(draw(st.lists(marks, min_size=rows * cols, max_size=rows * cols)), (rows, -1))
    board = Board.from_grid(grid, draw(st.sampled_from([(), (), (0,), (1,)])))
    if kind == "path" and board.area:
        ends = draw(st.lists(st.sampled_from(board.cells), max_size=2, unique=True))
        return board, RouteSpec(kind, tuple(ends))
    if kind == "loops":
        loops, nesting = draw(st.sampled_from([None, 2, 1, 3, 0])), draw(st.booleans())
        return board, RouteSpec(kind, loops=loops, nesting=nesting or bool(board.wrap))
    return board, RouteSpec(kind)


@settings(max_examples=150)
@given(problems())
def test_counts_and_routes_agree_with_brute_force(problem):
    board, spec = problem
    expected = brute_force(board, spec)
    assert sweep.count_routes(board, spec, None, Run()) == expected
    route = sweep.find_route(board, spec, Run())
    assert (route is not None) == (expected > 0)
    assert route is None or route_fault(route, spec) is None


@pytest.mark.parametrize("loops", [None, 2, 3])
def test_nesting_round_a_hole(loops):
    board = Board((5, 7), holes=[(2, 3)], optional=[(0, 0), (2, 2), (2, 4)])
    spec = RouteSpec("loops", loops=loops, nesting=False)
    apart = count(board, "loops", loops=loops, nesting=False)
    assert apart == brute_force(board, spec)
    assert loops == 3 or apart < count(board, "loops", loops=loops)


def test_published_counts():
    assert count(Board((12, 12)), "cycle") == 1076226888605605706
    assert count(Board((12, 12)), "loops") == 8217125138015950451626
    assert count(Board((11, 11)), "path", ((0, 0), (10, 10))) == 1445778936756068
    assert count(Board((6, 6)), "loops", loops=3, nesting=False) == 3158


def test_threads_and_several_limbs(monkeypatch):
    monkeypatch.setattr(counts, "_STATES_PER_THREAD", 20_000)
    assert count(Board((14, 14)), "cycle", jobs=3) == 56126499620491437281263608


@pytest.mark.parametrize("mod", [None, 1, 10**6, 2**50, 2**50 + 1, 10**40])
def test_long_board_with_any_modulus(mod):
    expected = 2**199  # A 3 x 2n board has 2^(n - 1) tours.
    assert count(Board((3, 400)), "cycle", mod=mod) == (expected % mod if mod else expected)


def test_a_wide_board_is_refused_by_its_frontier():
    with pytest.raises(Declined, match="31 edges wide"):
        count(Board((30, 30)), "cycle")
    with pytest.raises(Declined, match="100 edges wide"):
        count(Board((100, 100)), "path")


def test_wide_boards_with_few_states_are_answered():
    assert count(Board((31, 31)), "cycle") == 0
    rings = np.fromfunction(lambda r, c: np.maximum(abs(r - 31), abs(c - 31)) % 2, (63, 63))
    assert count(Board.from_grid(rings), "loops", loops=16) == 1


@pytest.mark.parametrize("board", [Board((2, 2, 2)), Board((4, 4), wrap=[0, 1])])
def test_boards_where_strands_cross_are_refused(board):
    with pytest.raises(Declined, match="strands can cross"):
        count(board, "cycle")


def ring(top, left, bottom, right):
    cells = set(itertools.product(range(top, bottom + 1), range(left, right + 1)))
    rim = {(r, c) for r, c in cells if r in (top, bottom) or c in (left, right)}
    return tuple(nx.grid_2d_graph(bottom + 1, right + 1).subgraph(rim).edges)


@pytest.mark.parametrize(
    ("edges", "spec", "fault"),
    [
        (ring(0, 0, 3, 3), RouteSpec("cycle"), "not visited"),
        (ring(0, 0, 3, 3) + ring(1, 1, 2, 2), RouteSpec("cycle"), "2 parts"),
        (ring(0, 0, 3, 3) + ring(1, 1, 2, 2), RouteSpec("loops", nesting=False), "inside"),
        (ring(0, 0, 3, 3) + ring(1, 1, 2, 2), RouteSpec("path"), "ends at"),
        (ring(0, 0, 3, 3) * 2, RouteSpec("loops"), "not a new step"),
        (ring(0, 0, 1, 3) + ring(2, 0, 3, 3), RouteSpec("loops"), "branches"),
        ((((0, 0), (0, 3)),), RouteSpec("path"), "not a new step"),
        ((), RouteSpec("path"), "one cell"),
    ],
)
def test_the_checker_finds_faults(edges, spec, fault):
    assert fault in route_fault(Route(Board((4, 4)), edges), spec)
