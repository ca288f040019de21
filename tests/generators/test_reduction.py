import gzip
import itertools
import lzma
import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pysat.solvers import Solver

import tilesat
from tilesat import InputError, WrongAnswer, reduce
from tilesat.cover.placing import placements
from tilesat.encodings.recipe import Recipe
from tilesat.generators import decode


def models(clauses, n, exactly_one):
    wanted = [1] if exactly_one else range(1, 2 * n + 1)
    assignments = itertools.product(*((-v, v) for v in range(1, n + 1)))
    return [list(a) for a in assignments if all(len({*a} & {*c}) in wanted for c in clauses)]


def tilings(region):
    cover = placements(region)
    with Solver(name="minisat22") as solver:
        for clause in Recipe().cnf(cover).clauses():
            solver.add_clause(clause)
        while solver.solve():
            chosen = [x for x in solver.get_model() if x > 0]
            yield cover.tiling([x - 1 for x in chosen])
            solver.add_clause([-x for x in chosen])


@st.composite
def formulas(draw):
    n = draw(st.integers(1, 5))
    literals = st.sampled_from([x for x in range(-n, n + 1) if x])
    return draw(st.lists(st.lists(literals, min_size=1, max_size=4), max_size=5)), n


@pytest.mark.parametrize("exactly_one", [False, True])
@settings(max_examples=40)
@given(formula=formulas())
@example(formula=([], 0))
@example(formula=([[]], 0))
@example(formula=([[1], []], 2))
@example(formula=([], 2))
@example(formula=([[1], [-1]], 1))
@example(formula=([[2, 2], [1, -1, 3], [2], [2]], 4))
@example(formula=([[1], [2], [-3], [4, -4]], 4))
def test_tilings_decode_to_exactly_the_models(formula, exactly_one):
    region = reduce(*formula, exactly_one=exactly_one)
    decoded = sorted(decode(region, tiling) for tiling in tilings(region))
    assert decoded == models(*formula, exactly_one)


def test_a_chain_stays_flat_however_its_variables_are_numbered():
    names = random.Random(0).sample(range(1, 61), 60)
    region = reduce([[-a, b] for a, b in itertools.pairwise(names)])
    assert region.board.size[0] <= 7 + 12 * 3


@pytest.mark.parametrize(
    ("ending", "pack"), [("", bytes), (".gz", gzip.compress), (".xz", lzma.compress)]
)
def test_a_file_declares_its_unused_variables(tmp_path, ending, pack):
    path = tmp_path / f"small.cnf{ending}"
    path.write_bytes(pack(b"c x\r\np cnf 3 1\r\n1 -2 0\r\n%\r\n0\r\n"))
    region = reduce(path)
    assert (region.name, len(list(tilings(region)))) == ("small", 6)


def test_decoding_needs_a_tiling_of_a_reduced_region():
    region = reduce([[1]])
    with pytest.raises(WrongAnswer, match="not covered"):
        decode(region, tilesat.Tiling())
    with pytest.raises(InputError, match="reduce"):
        decode(tilesat.load("3x3"), tilesat.Tiling())


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (([[1, 0]],), "other than 0"),
        (([[1.5]],), "must be a whole number"),
        (([1, 2],), "list of lists"),
        (([[3]], 2), "at least 3 variables"),
        (([[10**15]],), "TILESAT_MAX_CELLS"),
    ],
)
def test_bad_formulas_are_refused(arguments, reason):
    with pytest.raises(InputError, match=reason):
        reduce(*arguments)
