"""The search on masks, the layout of a cover, and Knuth's probes, on published counts."""

from random import Random

import pytest
from instances_for_tests import ask

import tilesat
from tilesat import Count, Run
from tilesat.algorithms.search.probes import Prober
from tilesat.cover.gaps import strict
from tilesat.cover.layout import with_pieces_and_order
from tilesat.cover.orders import frontier
from tilesat.formats.dlx import parse_dlx
from tilesat.solvers.planner.choosing import plan_for


def cover_of(primary, secondary, options):
    lines = [[*primary, "|", *secondary], *options]
    return parse_dlx("\n".join(map(" ".join, lines)), "the text")


def queens(n):
    lines = [f"{axis}{i}" for axis in "rc" for i in range(n)]
    diagonals = [f"{axis}{i}" for axis in "ab" for i in range(2 * n)]
    squares = [(i, j) for i in range(n) for j in range(n)]
    options = [[f"r{i}", f"c{j}", f"a{i + j}", f"b{i - j + n}"] for i, j in squares]
    return cover_of(lines, diagonals, options)


def colourings_of_a_cycle(n, colours):
    """Each edge chooses two different colours for its ends."""
    pairs = [(a, b) for a in range(colours) for b in range(colours) if a != b]
    options = [[f"e{i}", f"v{i}:{a}", f"v{(i + 1) % n}:{b}"] for i in range(n) for a, b in pairs]
    return cover_of([f"e{i}" for i in range(n)], [f"v{i}" for i in range(n)], options)


def shuffled_pentominoes(board):
    exported = tilesat.export(board, "pentominoes:1", to="dlx")
    lines = [line.split() for line in exported.splitlines() if not line.startswith("|")]
    Random(1).shuffle(lines[0])
    return cover_of(lines[0], [], lines[1:])


@pytest.mark.parametrize("solver", ["auto", "masks", "bitboard", "profile"])
def test_eight_queens(solver):
    assert ask(queens(8), Count(), solver).count == 92


@pytest.mark.parametrize("solver", ["auto", "masks", "dlx"])
@pytest.mark.parametrize(("n", "colours"), [(7, 4), (3, 40)])
def test_colours_give_the_chromatic_polynomial(solver, n, colours):
    expected = (colours - 1) ** n + (-1) ** n * (colours - 1)
    assert ask(colourings_of_a_cycle(n, colours), Count(), solver).count == expected


def test_a_search_with_colours_is_cut_into_shards():
    problem = colourings_of_a_cycle(9, 4)
    assert tilesat.count(problem, solver="masks", jobs=2).count == 3**9 - 3


@pytest.mark.parametrize(("board", "width"), [("6x10", 24), ("20x3", 12)])
def test_the_board_is_found_however_the_items_are_listed(board, width):
    laid_out = with_pieces_and_order(shuffled_pentominoes(board))
    assert (laid_out.n_items, len(laid_out.multiplicities)) == (60, 12)
    assert frontier(laid_out).max() <= width + 2


def test_shuffled_pentominoes_are_counted_on_bitboards():
    problem = shuffled_pentominoes("6x10")
    first, *_ = plan_for(problem, Count(), Run())
    assert first.attempts[0].solver == "bitboard"
    assert ask(problem, Count(), "bitboard").count == 9356


def test_probes_come_close_to_the_size_of_the_tree():
    problem = queens(10)
    nodes = tilesat.count(problem, solver="masks").stats["nodes"]
    assert nodes / 3 < Prober(strict(problem)).nodes_by_fewest_options() < nodes * 10


def test_a_puzzle_with_too_many_packings_to_visit_is_swept():
    instance = tilesat.load("6x7", "trominoes:1,tetrominoes:1", gaps=True)
    first = next(iter(plan_for(instance, Count(), Run())))
    shares = {attempt.solver: attempt.share for attempt in first.attempts}
    assert shares["profile"] == max(shares.values())


def test_the_one_sided_pentominoes_fill_a_strip_in_46_ways():
    assert tilesat.count("3x30", "one-sided-pentominoes:1", distinct="all").count == 46
