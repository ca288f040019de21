from random import Random

import numpy as np
import pytest
from instances_for_tests import ask, bar_region

import tilesat
from tilesat import Board, Declined, generate
from tilesat.algorithms.flips import Walk
from tilesat.cover.placing import placements
from tilesat.cover.signed import NO_OPTION, flipped, heights_between, option_grids, signed_tiling
from tilesat.model import two_bars
from tilesat.model.questions import Count, Solve

BARS = [(3, 3), (2, 3), (4, 2), (2, 2)]


def cover_of(signed, bars):
    """Add up the bars on each cell, one bar at a time."""
    total = np.zeros(signed.shape[1:], int)
    for is_vertical, r, c in np.argwhere(signed):
        rows, columns = (bars.down, 1) if is_vertical else (1, bars.across)
        assert r + rows <= total.shape[0] and c + columns <= total.shape[1]
        total[r : r + rows, c : c + columns] += signed[is_vertical, r, c]
    return total


@pytest.mark.parametrize("lengths", BARS)
def test_flips_keep_a_signed_tiling_and_the_heights_count_them(lengths):
    region = generate("planted", 12, 1, bars=lengths)
    bars, cells = two_bars(region), region.board.grid > 0
    start = signed_tiling(cells, bars)
    heights = np.random.default_rng(0).integers(-3, 4, (13 - bars.down, 13 - bars.across))
    end = flipped(start, heights, bars)
    assert (cover_of(end, bars) == cells).all()
    assert (heights_between(start, end, bars) == heights).all()


@pytest.mark.parametrize("lengths", BARS)
def test_the_walk_stays_among_signed_tilings_and_knows_its_faults(lengths):
    region = generate("planted", 24, 2, bars=lengths)
    bars, cells = two_bars(region), region.board.grid > 0
    fits = option_grids(placements(region)) != NO_OPTION
    heights = np.random.default_rng(0).integers(-30, 31, (25 - bars.down, 25 - bars.across))
    start = flipped(signed_tiling(cells, bars), heights, bars)
    walk = Walk(start, fits, bars.across, bars.down, seed=0)
    for _ in range(5):
        walk.sweep()
        signed = walk.signed()
        assert (cover_of(signed, bars) == cells).all()
        assert walk.n_faults == ((signed < 0) | ((signed > 0) & ~fits)).sum() > 0


@pytest.mark.parametrize("bars", BARS)
def test_it_tiles_the_small_regions_that_the_profile_dp_can_and_no_others(bars):
    seen = set()
    for seed in range(8):
        moved = bar_region(Random(seed), 9, *bars, bars=150, moved=seed % 2)
        for region in moved, generate("perturbed", 12, seed, bars=bars, density=0.1):
            is_tileable = ask(region, Count(), "profile").count > 0
            try:
                result = ask(region, Solve(), "flips")
            except Declined:
                assert not is_tileable
            else:
                assert result.status == ("tileable" if is_tileable else "untileable")
            seen.add(is_tileable)
    assert seen == {True, False}


@pytest.mark.parametrize("board", ["1x3", "1x4", "2x6", "7x1", "2x2", Board((1, 1), [(0, 0)])])
def test_boards_too_thin_for_a_block(board):
    region = tilesat.load(board)
    assert ask(region, Solve(), "flips").status == ask(region, Solve(), "dlx").status


def test_it_tiles_a_tight_region_and_a_seed_repeats_its_search():
    region = generate("spaced", 60, 109)
    first, again, other = (tilesat.solve(region, solver=f"flips:seed={n}") for n in (1, 1, 2))
    assert tilesat.verify(region, first)
    assert first.tiling == again.tiling != other.tiling


def test_it_gives_up_on_a_region_that_only_a_search_refutes():
    with pytest.raises(Declined, match="no tiling in 20 sweeps, and cannot tell"):
        tilesat.solve(generate("spaced", 27, 101), solver="flips:sweeps=20")


@pytest.mark.parametrize(("pieces", "reason"), [("L3", "one bar across"), ("I3:4", "piece counts")])
def test_it_declines_other_pieces(pieces, reason):
    with pytest.raises(Declined, match=reason):
        tilesat.solve("3x4", pieces, solver="flips", presolve=False)
