import numpy as np
import pytest
import reference
from hypothesis import assume, given
from hypothesis import strategies as st

from tilesat.algorithms.belief.lattice import lay_out
from tilesat.cover.placing import placements
from tilesat.errors import Declined, InputError
from tilesat.formats.load import load
from tilesat.generators import generate
from tilesat.model.board import OPTIONAL, REQUIRED, Board
from tilesat.model.catalogue import named
from tilesat.model.instance import Instance
from tilesat.model.piece import Piece
from tilesat.model.questions import Count, Solve
from tilesat.model.results import Untileable
from tilesat.pipeline.journal import Journal
from tilesat.runtime.limits import Limits
from tilesat.runtime.run import Run
from tilesat.solvers.contract import refusal
from tilesat.solvers.native.belief import Belief

PIECES = [*(named(name)[0] for name in ("I2", "I3", "L3", "T4")), Piece("gap", [(0, 0), (0, 2)])]


def solve(instance, sweeps=0, **run):
    return Belief(sweeps=sweeps).solve(instance, Solve(), Run(**run))


def assert_tiles(instance, tiling):
    assert reference.as_set(tiling) <= reference.placements(instance)
    covered = [cell for tile in tiling for cell in tile.cells]
    assert len(covered) == len(set(covered))
    assert set(instance.board.cells) - set(covered) <= set(instance.board.optional)


@st.composite
def small_instances(draw):
    size = draw(st.sampled_from([(1, 7), (6, 1), (3, 4), (4, 3), (2, 2, 3)]))
    kinds = st.sampled_from([REQUIRED] * 5 + [OPTIONAL, 0])
    grid = np.reshape([draw(kinds) for _ in np.ndindex(size)], size)
    pieces = draw(st.lists(st.sampled_from(PIECES), min_size=1, max_size=2, unique=True))
    return Instance(Board.from_grid(grid), pieces)


@given(small_instances())
def test_agrees_with_brute_force_on_small_boards(instance):
    packings = reference.packings(instance)
    try:
        answer = solve(instance)
    except Declined:
        assert not packings
    else:
        assert (
            not packings if isinstance(answer, Untileable) else reference.as_set(answer) in packings
        )


@given(small_instances())
def test_the_lattice_is_the_exact_cover(instance):
    cover = placements(instance)
    assume(cover.n_options)
    lattice = lay_out(cover, memory=1e9)
    touched = lattice.first[:, None, :] + np.arange(lattice.length)[:, None]
    assert touched.min() >= 0 and touched.max() < lattice.size
    assert all(len(np.unique(colour)) == colour.size for colour in touched)
    for option, place in enumerate(lattice.place):
        items = cover.items[cover.start[option] : cover.start[option + 1]]
        sites = np.flatnonzero((touched == place).any(axis=2))
        assert sites.tolist() == sorted(lattice.site[items])


@pytest.mark.parametrize(
    ("family", "size", "parameters"),
    [
        ("planted", 72, {}),
        ("spaced", 39, {}),
        ("planted", 48, {"bars": 4}),
        ("planted", 48, {"bars": (2, 3)}),
    ],
)
def test_tiles_hard_regions_in_few_sweeps(family, size, parameters):
    instance = generate(family, size, 0, **parameters)
    assert_tiles(instance, solve(instance, sweeps=50_000))


@pytest.mark.parametrize(
    ("board", "pieces"), [("20x20", "I2"), ("16x16", "T4"), ("18x18", "L3"), ("6x6x6", "I3")]
)
def test_takes_other_pieces(board, pieces):
    instance = load(board, pieces)
    assert_tiles(instance, solve(instance))


def test_the_seed_decides_the_tiling():
    instance = generate("planted", 24, 0)
    first, again, other = (reference.as_set(solve(instance, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_gives_up_after_its_sweeps_without_claiming_anything():
    journal = Journal()
    with pytest.raises(Declined, match="1,234 iterations"):
        solve(generate("mutilated", 12), sweeps=1234, report=journal.receive)
    assert journal.stats["sweeps"] == 1234


def test_names_a_cell_that_nothing_covers():
    board = Board.from_grid(np.array([[1, 1, 1, 0, 1]]) * REQUIRED)
    assert "[0, 4]" in solve(Instance(board, named("I3"))).reason


def test_declines_what_it_cannot_do():
    bars = named("I3")
    assert "counts" in refusal(Belief(), load("6x10", "pentominoes:1"), Solve())
    assert "glued" in refusal(Belief(), Instance(Board((3, 6), wrap=(1,)), bars), Solve())
    assert "count" in refusal(Belief(), load("6x6", "I3"), Count())
    with pytest.raises(Declined, match="memory"):
        solve(load("30x30", "I3"), limits=Limits(memory=1000))
    with pytest.raises(InputError, match="at least 0"):
        Belief(sweeps=-1)
