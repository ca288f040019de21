"""The heights of each tiling are worked out here by flips, without the links."""

from random import Random

import numpy as np
import pytest
import reference
from instances_for_tests import bar_region

import tilesat
from tilesat.algorithms.entropy import most_even_cover
from tilesat.encodings.heights import Heights
from tilesat.encodings.recipe import Recipe

BARS = [(3, 3), (2, 3), (4, 2)]


def tiled_regions(bars):
    """Yield placements, their heights, and each tiling as a 0 or a 1 for each placement."""
    for random in map(Random, range(12)):
        region = bar_region(random, random.randint(6, 8), *bars, bars=200)
        cover = tilesat.placements(region)
        tiles = [(name, frozenset(cells)) for name, cells in cover.tiles.values()]
        tilings = [[tile in tiling for tile in tiles] for tiling in reference.packings(region)]
        yield cover, Heights.of(cover), np.array(tilings[:40], int)


def satisfies(cover, heights, tiling, window, confine):
    heights.encode(cnf := Recipe().cnf(cover), window, confine)
    height, threshold = window.thresholds()
    truth = [None, *(tiling > 0), *(heights.under(tiling)[height] >= threshold)]
    return all(any(truth[abs(x)] == (x > 0) for x in clause) for clause in cnf.clauses())


@pytest.mark.parametrize("bars", BARS)
def test_two_tilings_differ_by_as_many_flips_of_each_block_as_their_heights_do(bars):
    (m, n), flips = bars, 0
    for cover, heights, tilings in tiled_regions(bars):
        rows, columns = cover.instance.board.size
        for tiling in tilings:
            rise = (heights.under(tiling) - heights.under(tilings[0]))[1:]
            gained = np.zeros((rows, columns))
            for (r, c), times in np.ndenumerate(rise.reshape(rows - n + 1, columns - m + 1)):
                gained[r : r + n, c] += times
            for (_, cells), times in zip(cover.tiles.values(), tiling - tilings[0], strict=True):
                gained[cells[0]] -= times * (cells[0][0] == cells[-1][0])
            assert not gained.any()
            flips += np.abs(rise).sum()
    assert flips


@pytest.mark.parametrize("bars", BARS)
def test_every_tiling_extends_to_a_model_unless_a_window_shuts_it_out(bars):
    inside = []
    for cover, heights, tilings in tiled_regions(bars):
        random = np.random.default_rng(0)
        for tiling in tilings:
            assert satisfies(cover, heights, tiling, heights.bounds, False)
            centre = tilings[-1] if random.random() < 0.5 else random.random(len(tiling))
            window = heights.around(heights.under(centre), random.choice([0, 0.5, 1]))
            assert satisfies(cover, heights, tiling, window, False)
            own = heights.under(tiling)
            inside.append(((window.low <= own) & (own <= window.high)).all())
            assert satisfies(cover, heights, tiling, window, True) == inside[-1]
    assert any(inside) and not all(inside)


def test_the_most_even_cover_of_a_square_by_dominoes_is_the_mean_of_its_two_tilings():
    cover = tilesat.placements(tilesat.load("2x2", "I2"))
    assert most_even_cover(cover.start, cover.items, 4, 1e9).amounts == pytest.approx(0.5, abs=1e-3)
    with pytest.raises(MemoryError):
        most_even_cover(np.array([0, 2, 4, 6]), np.array([0, 1, 1, 2, 2, 3]), 4, 10)
