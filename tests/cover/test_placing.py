import reference
from hypothesis import given
from instances_for_tests import instances

from tilesat import load
from tilesat.cover.placing import placements
from tilesat.cover.sweep_placing import laid_out
from tilesat.encodings.recipe import Recipe


@given(instance=instances(16))
def test_three_makers_of_placements_agree(instance):
    expected = reference.placements(instance)
    for cover in (placements(instance), laid_out(instance)):
        assert cover.n_options == len(expected)
        assert reference.as_set(cover.tiling(range(cover.n_options))) == expected


def test_a_name_gives_piece_orientation_and_position():
    instance = load("5x3", "W")
    cover = placements(instance)
    option = [cover.name(j) for j in range(cover.n_options)].index("W5/3@2,0")
    shape = instance.pieces[0].orientations(2)[3]
    assert next(iter(cover.tiling([option]))).cells == tuple((r + 2, c) for r, c in shape)


def test_two_placements_that_overlap_twice_cost_one_clause():
    clauses = list(Recipe().cnf(placements(load("1x4", "I3"))).clauses())
    assert sorted(clauses) == [[-1, -2], [1], [1, 2], [1, 2], [2]]
