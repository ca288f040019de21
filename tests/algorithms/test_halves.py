"""Counts by symmetry, and the checkpoints of the profile DP."""

import pytest
import reference
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from instances_for_tests import ask

import tilesat
from tilesat import Board, Declined, InputError, Piece
from tilesat.algorithms.frontier.profile import mirrors, sweep
from tilesat.cover.sweep_placing import ORDERS
from tilesat.model.questions import Count

PIECES = ["I2", "I3", "L3", "trominoes", "I2,O4", "L4/rotate,I1", "I2/fixed,T4", "S4,I2"]


@settings(max_examples=300)
@given(
    size=st.sampled_from([(3, 4), (4, 4), (5, 3), (4, 3), (2, 6), (1, 6), (2, 2, 3)]),
    marked=st.sampled_from(["none", "holes", "optional", "wrap"]),
    pieces=st.sampled_from([*PIECES, [Piece("apart", [(0, 0), (2, 1)]), "I2"]]),
    order=st.sampled_from(ORDERS),
    symmetry=st.sampled_from(["on", "on", "fold"]),
    mod=st.sampled_from([None, None, 4, 2**62 + 1]),
)
def test_symmetry_changes_no_count(size, marked, pieces, order, symmetry, mod):
    corners = [(0,) * len(size), tuple(side - 1 for side in size)]
    marks = {"none": {}, "wrap": {"wrap": [0]}}.get(marked, {marked: corners})
    instance = tilesat.load(Board(size, **marks), pieces)
    try:
        expected = len(reference.packings(instance))
    except reference.TooMany:
        assume(False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sweep, "_PRUNE_FROM", 0)
        patch.setattr(mirrors, "_LEAST_CHUNK", 2)
        result = ask(instance, Count(mod), f"profile:{order},symmetry={symmetry}")
    assert result.count == (expected % mod if mod else expected)


@pytest.mark.parametrize(
    ("board", "pieces", "count"),
    [
        ("15x15", "I3", 67433401509980),  # OEIS A139772
        ("15x15", "L3", 458324092996867592192),  # OEIS A233807
        ("12x12", "trominoes", 17735061025562799941630),  # OEIS A233320
    ],
)
def test_published_counts_by_halves(board, pieces, count):
    result = tilesat.count(board, pieces, solver="profile:rows,symmetry=on")
    assert result.count == count and "meet in the middle" in [step.name for step in result.steps]


def test_halves_of_many_limbs():
    plain, halved = (f"profile:symmetry={wish}" for wish in ("off", "on"))
    counts = [tilesat.count("6x301", "I2", solver=solver).count for solver in (plain, halved)]
    assert counts[0] == counts[1] > 2**640


@pytest.mark.parametrize("symmetry", ["off", "on"])
@pytest.mark.parametrize("share", [0.3, 0.75, 0.95])
def test_a_count_that_was_cut_off_resumes(tmp_path, monkeypatch, symmetry, share):
    monkeypatch.setattr(sweep, "_DASH_STEPS", 1)
    instance, solver = tilesat.load("9x9", "I3"), f"profile:save_every=0,symmetry={symmetry}"
    options = {"checkpoint": str(tmp_path / "a[1].jsonl")}
    states = tilesat.count(instance, solver=solver).stats["states"]
    with pytest.raises(Declined):
        ask(instance, Count(), f"{solver},max_states={int(share * states)}", **options)
    rest = tilesat.count(instance, solver=solver, **options)
    assert rest.count == 37160 and 0 < rest.stats["states"] < (1.1 - share) * states
    assert [path.name for path in tmp_path.iterdir()] == ["a[1].jsonl"]
    assert "states" not in tilesat.count(instance, solver=solver, **options).stats
    assert tilesat.count(instance, solver=solver, mod=1000, **options).count == 160


def test_a_damaged_layer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "_DASH_STEPS", 5)
    options = {"checkpoint": str(tmp_path / "parts.jsonl")}
    with pytest.raises(Declined):
        ask(tilesat.load("9x9"), Count(), "profile:save_every=0,max_states=1000", **options)
    [layer] = tmp_path.glob("*.npz")
    layer.write_bytes(layer.read_bytes()[:-30])
    with pytest.raises(InputError, match=f"{layer.name} is damaged"):
        tilesat.count("9x9", solver="profile", **options)


def test_auto_sweeps_with_a_checkpoint(tmp_path):
    result = tilesat.count("15x15", checkpoint=tmp_path / "parts.jsonl")
    assert (result.solver, result.count) == ("profile", 67433401509980)
