import math
from dataclasses import replace

import pytest
import reference
from hypothesis import assume, given
from hypothesis import strategies as st

import tilesat
from tilesat import Piece

CORNER = Piece("corner", [(0, 0), (0, 1), (1, 0)])
SUPPLIES = st.sampled_from([(1, 1), (1, 1), (0, 1), (0, 1), (2, 2), (0, 2), (1, None), (0, 0)])


def corners(n, least=1):
    return [replace(CORNER, name=f"c{i}", least=least, most=1) for i in range(n)]


@pytest.mark.parametrize("solver", ["auto", "dlx", "sat"])
def test_twelve_named_corners(solver):
    assert tilesat.count("3x12", corners(12), solver=solver).count == 64 * math.factorial(12)
    assert tilesat.count("3x12", corners(20, 0), solver=solver).count == 64 * math.perm(20, 12)


def test_every_name_is_dealt_out_once():
    assert set(tilesat.solve("26x3", corners(26), solver="dlx").tiling.uses().values()) == {1}
    best = tilesat.optimize("5x7", corners(20, 0), goal="max-cover")
    assert best.value == 33 and len(best.tiling.uses()) == 11
    best = tilesat.optimize("2x6", [CORNER, replace(CORNER, name="twin")], goal="min-pieces")
    assert best.value == sum(best.tiling.uses().values()) == 4


@given(
    supplies=st.lists(SUPPLIES, min_size=2, max_size=4),
    board=st.sampled_from(["2x2", "2x3", "1x7"]),
    flags=st.sampled_from([{}, {"maximal": True}, {"weighted": True}, {"mod": 7}, {"by": "d0"}]),
)
def test_merging_changes_no_count(supplies, board, flags):
    dominoes = [Piece(f"d{i}", [(0, 0), (0, 1)], *own, weight=2) for i, own in enumerate(supplies)]
    instance = tilesat.load(board, [*dominoes, "I1:0-2"])
    packings = reference.packings(instance, maximal="maximal" in flags)
    assume(len(packings) < 3000)
    total = sum(reference.weight(instance, p) if "weighted" in flags else 1 for p in packings)
    result = tilesat.count(instance, **flags)
    assert result.count == total % flags.get("mod", total + 1)
    assert result.by == tilesat.count(instance, presolve=False, **flags).by


def test_a_rule_on_names_keeps_them_apart():
    assert tilesat.count("2x3", corners(2), rules="apart").count == 4
