"""Each derivation gives a proof that independent checkers accept, on boards of every kind."""

from dataclasses import replace
from random import Random

import pytest
import reference
from hypothesis import given, settings
from instances_for_tests import ask, bar_region, instances, notched_square
from lrat_reference import assert_refutes

import tilesat
from tilesat import Board, Declined, Tiling, generate, load
from tilesat.model import Count, Prove
from tilesat.pipeline.proofs import certificate_of

BARS = [(3, 3), (2, 3), (4, 2), (2, 2), (5, 3)]


def proved(instance, solver):
    return ask(instance, Prove("lrat"), solver)


def lines_of(refutation):
    return certificate_of(refutation)["proof"]


def regions(bars):
    """Regions with holes of any shape, narrow ones, and some that only a search refutes."""
    for seed in range(6):
        yield bar_region(Random(seed), 9, *bars, bars=150, moved=1)
        yield generate("perturbed", 12, seed, bars=bars, density=0.1)
    narrow = generate("perturbed", 12, 0, bars=bars)
    for size in (1, 7), (7, 1), (2, 7), (1, 1):
        yield replace(narrow, board=Board(size), meta={})


@pytest.mark.parametrize("bars", BARS)
def test_heights_prove_each_no_for_bars_of_any_lengths(bars, tmp_path):
    n_refuted = 0
    for region in regions(bars):
        result = proved(region, "height")
        assert (result.status == "tileable") == bool(ask(region, Count(), "profile").count)
        if result.status == "untileable":
            assert_refutes(region, lines_of(result), tmp_path)
            n_refuted += 1
    assert n_refuted >= 4


def test_a_search_on_the_heights_is_carried_over_to_the_plain_cnf(tmp_path):
    region = generate("spaced", 27, 101)
    assert tilesat.solve(region, solver="height").stats["conflicts"] > 100
    result = proved(region, "height")
    assert_refutes(region, lines_of(result), tmp_path)


def test_heights_prove_what_the_linear_relaxation_refutes(tmp_path):
    candidates = (generate("spaced", 18, seed, density=0.035) for seed in range(20))
    refuted = [each for each in candidates if tilesat.solve(each, solver="auto").solver == "lp"]
    hall = load("#.#..\n#####\n#####\n.#.#.\n", "I2")
    for region in [*refuted[:2], hall]:
        assert_refutes(region, lines_of(proved(region, "height")), tmp_path)


#: An instance for each derivation, and the kind of argument that `solve --certify` gives for it.
ARGUMENTS = {
    "area": (load("7x7"), "area"),
    "area of one part": (load("####.#####\n" * 4), "area"),
    "area of other pieces": (load("5x5", "T4,L4"), "area"),
    "mutilated chessboard": (load(Board((8, 8), [(0, 0), (7, 7)]), "I2"), "weights"),
    "diagonal colouring": (generate("mutilated", 12), "weights"),
    "long bars": (load("6x6", "I4"), "weights"),
    "parity": (load("6x6", "T4"), "parity"),
    "word": (generate("twisted", 15, 1), "word"),
    "conjugacy": (generate("pierced", 21, 1), "conjugacy"),
    "after a forced tile": (load("###.......\n" + "..########\n" * 4, "I3"), "area"),
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_short_argument_becomes_a_proof(name, tmp_path):
    instance, kind = ARGUMENTS[name]
    assert tilesat.solve(instance, certify=True).certificate["kind"] == kind
    assert_refutes(instance, lines_of(proved(instance, "arguments")), tmp_path)


def test_a_colouring_s_proof_grows_with_the_area():
    def n_steps(side):
        board = Board((side, side), [(0, 0), (side - 1, side - 1)])
        return len(lines_of(proved(load(board, "I2"), "arguments")))

    assert n_steps(32) < 5 * n_steps(16)


@pytest.mark.parametrize("bars", BARS)
def test_arguments_on_regions_with_holes(bars, tmp_path):
    n_proved = 0
    for region in regions(bars):
        try:
            result = proved(region, "arguments")
        except Declined:
            continue
        assert_refutes(region, lines_of(result), tmp_path)
        n_proved += 1
    assert n_proved >= 4


@settings(max_examples=300)
@given(instance=instances(16))
def test_an_argument_about_any_pieces_is_proved_or_declined(instance, tmp_path_factory):
    try:
        result = proved(instance, "arguments")
    except Declined:
        return
    assert_refutes(instance, lines_of(result), tmp_path_factory.mktemp("proof"))


@settings(max_examples=150)
@given(instance=instances())
def test_any_refutation_has_a_proof(instance, tmp_path_factory):
    result = proved(instance, "auto")
    assert (result.status == "tileable") == bool(reference.packings(instance))
    if result.status == "untileable":
        assert_refutes(instance, lines_of(result), tmp_path_factory.mktemp("proof"))


#: Problems whose plain CNF has more than cover clauses, or has no board.
OTHERS = {
    "a rule refutes": load("6x6", "I2", rules="fault-free"),
    "a colouring refutes, under a rule": load("10x10", "I4", rules="tatami"),
    "counts": load("4x5", "I4:1,O4:1,T4:1,L4:1,S4:1"),
    "a tile in place": replace(
        load("3x5", "I3,O4"),
        placed=Tiling([("I3", [(0, 1), (0, 2), (0, 3)]), ("I3", [(2, 0), (2, 1), (2, 2)])]),
    ),
    "a torus": load(Board((5, 5), wrap=(0, 1)), "I2"),
    "space": load("3x3x3", "I2"),
    "no placement": load("2x2"),
}


@pytest.mark.parametrize("name", OTHERS)
def test_the_proof_is_about_the_plain_cnf_whatever_the_problem(name, tmp_path):
    problem = OTHERS[name]
    assert tilesat.solve(problem, proof=tmp_path / "a.lrat").status == "untileable"
    assert_refutes(problem, (tmp_path / "a.lrat").read_text().splitlines(), tmp_path)


def test_an_exact_cover_has_a_proof(tmp_path):
    (cover := tmp_path / "triangle.dlx").write_text("a b c\na b\nb c\na c\n")
    tilesat.solve(cover, proof=tmp_path / "a.lrat")
    assert_refutes(cover, (tmp_path / "a.lrat").read_text().splitlines(), tmp_path)


@pytest.mark.parametrize("solver", ["sat", "sat:glucose3", "sat:glucose42,encoding=seqcounter"])
def test_a_sat_solver_s_own_proof_gets_its_hints(solver, tmp_path):
    region = notched_square(12)
    tilesat.solve(region, solver=solver, presolve=False, proof=tmp_path / "a.lrat")
    assert_refutes(region, (tmp_path / "a.lrat").read_text().splitlines(), tmp_path)
