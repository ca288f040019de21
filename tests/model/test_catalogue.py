import pytest

import tilesat
from tilesat import InputError, Piece
from tilesat.model.catalogue import named, polyominoes


def orientations(shapes, turn, ndim=2):
    return [frozenset(Piece("p", shape, turn=turn).orientations(ndim)) for shape in shapes]


@pytest.mark.parametrize(
    ("area", "free", "one_sided", "fixed"),  # OEIS A000105, A000988, A001168
    [
        (2, 1, 1, 2),
        (3, 2, 2, 6),
        (4, 5, 7, 19),
        (5, 12, 18, 63),
        (6, 35, 60, 216),
        (7, 108, 196, 760),
    ],
)
def test_numbers_of_polyominoes(area, free, one_sided, fixed):
    every = set().union(*orientations(polyominoes(area), "free"))
    assert len(polyominoes(area)) == free
    assert len(set(orientations(every, "rotate"))) == one_sided
    assert len(every) == fixed


@pytest.mark.parametrize(
    ("name", "area"), [("trominoes", 3), ("tetrominoes", 4), ("pentominoes", 5), ("hexominoes", 6)]
)
def test_a_set_holds_each_polyomino_once(name, area):
    assert sorted(min(piece.orientations(2)) for piece in named(name)) == list(polyominoes(area))


def test_orientations_of_each_pentomino_and_soma_piece():
    flat = {piece.name[0]: len(piece.orientations(2)) for piece in named("pentominoes")}
    assert flat == dict(zip("FILNPTUVWXYZ", [8, 2, 8, 8, 8, 4, 4, 4, 4, 1, 8, 4], strict=True))
    assert [len(piece.orientations(3)) for piece in named("soma")] == [12, 24, 12, 12, 12, 12, 8]


@pytest.mark.parametrize(
    ("name", "message"), [("L", "L3, L4, L5"), ("Q7", "no piece named"), ("I0", "no cells")]
)
def test_doubtful_names_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        named(name)


def test_a_solid_piece_does_not_go_on_a_flat_board():
    with pytest.raises(InputError, match="soma-A has more dimensions"):
        tilesat.load("3x9", "soma")


@pytest.mark.parametrize(
    ("name", "ndim", "pieces", "fixed"),  # OEIS A000105, A001168, A000162, A001931
    [("heptominoes", 2, 108, 760), ("tetracubes", 3, 8, 86), ("pentacubes", 3, 29, 534)],
)
def test_the_larger_sets_hold_each_shape_once(name, ndim, pieces, fixed):
    shapes = [shape for piece in named(name) for shape in piece.orientations(ndim)]
    assert (len(named(name)), len(shapes), len(set(shapes))) == (pieces, fixed, fixed)
    assert all(named(piece.name.upper()) == (piece,) for piece in named(name))


def test_the_seven_one_sided_tetrominoes_have_their_usual_names():
    turned = orientations([named(f"{letter}4")[0].cells for letter in "IJLOSTZ"], "rotate")
    assert len(set().union(*turned)) == sum(map(len, turned)) == 19
    assert named("J")[0].name == "J4"


def test_a_bare_z_could_be_either_piece():
    with pytest.raises(tilesat.InputError, match="could be Z4, Z5"):
        tilesat.load("4x4", "I4,O,S,z")
    assert tilesat.count("3x20", "pentominoes:1", by="Z").by == {1: 8}


def test_a_bare_z_keeps_its_meaning_in_a_stored_instance():
    stored = {"format": 1, "board": {"size": [5, 5]}, "pieces": [{"name": "Z"}]}
    with pytest.warns(tilesat.InputWarning, match="the tetromino is Z4"):
        assert tilesat.load(stored).pieces == named("Z5")


def test_the_tetracubes_fill_a_box_in_1390_ways():
    assert tilesat.count("2x4x4", "tetracubes:1", distinct="rotations").count == 1390
