import itertools
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
import reference
from differential.drawing import draw_anything
from instances_for_tests import ask, bar_region
from pysat.solvers import Solver

import tilesat
from tilesat import Declined, SatModel, export, load
from tilesat.encodings.cardinality import at_most
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.dominance import add_dominance
from tilesat.model import Count

SUITE = Path(__file__).parents[2] / "instances" / "suite"


@pytest.mark.parametrize("bars", [(3, 3), (2, 2), (2, 3), (4, 2), (3, 5)])
def test_height_has_one_model_for_each_tiling(bars):
    """The models are not projected, so each tiling must have exactly one height function."""
    counts = []
    for random in map(Random, range(40)):
        region = bar_region(random, random.randint(5, 7), *bars, bars=60, moved=random.randrange(2))
        model = SatModel(region, formulation="height")
        with Solver(name="minisat22") as solver:
            solver.append_formula(model.cnf.clauses)
            found = [reference.as_set(model.decode(each)) for each in solver.enum_models()]
        expected = reference.packings(region)
        assert (len(found), set(found)) == (len(expected), set(expected))
        counts.append(len(found))
    assert min(counts) == 0 and max(counts) > 2


@pytest.mark.parametrize("formulation", ["height", "edges"])
def test_a_formulation_keeps_the_count_around_holes(formulation):
    for seed in range(6):
        region = tilesat.generate("planted", 9, seed, density=0.08)
        counts = {
            ask(region, Count(), s).count for s in ("profile", f"sat:formulation={formulation}")
        }
        assert len(counts) == 1 and 0 not in counts


@pytest.mark.parametrize("size", ["1x6", "6x1", "2x2", "0x0", "2x9"])
def test_height_on_boards_too_thin_for_a_block(size):
    assert ask(load(size), Count(), "sat:formulation=height").count == len(
        reference.packings(load(size))
    )


@pytest.mark.skipif(not shutil.which("cadical"), reason="needs the program cadical")
def test_cadical_refutes_a_hard_region_by_its_heights(tmp_path):
    export(SUITE / "spaced-42-1.json", formulation="height", path=tmp_path / "a.cnf")
    assert subprocess.call(["cadical", "--strict", "-q", "-c", "50000", tmp_path / "a.cnf"]) == 20


@pytest.mark.parametrize(
    "instance", [load("4x4", "L3"), load("3x3", wrap=[1]), load("##?\n"), load("3x3x3")]
)
def test_height_declines_what_it_does_not_cover(instance):
    with pytest.raises(Declined, match="one bar across and one down"):
        export(instance, formulation="height")


@pytest.mark.parametrize("setting", ["formulation=height", "formulation=edges", "dominance=on"])
def test_a_proof_names_its_formula(setting):
    region = tilesat.generate("mutilated", 12)
    certificate = tilesat.prove(region, solver=f"sat:{setting}").certificate
    assert setting.partition("=")[0] in certificate and tilesat.verify(region, certificate)
    assert not tilesat.verify("12x12", certificate)


def test_a_proof_with_dominance_clauses_is_refused_where_they_are_unsound():
    upright = [tilesat.Among([("I2", [(0, 0), (1, 0)])], 1)]
    forged = {
        "format": 1,
        "kind": "drat",
        "encoding": "pairwise",
        "dominance": True,
        "proof": ["0"],
    }
    assert "unsound" in tilesat.verify("2x2", forged, "I2", rules=upright).reason


def dominance_clauses(instance):
    placements = tilesat.placements(instance)
    add_dominance(placements, cnf := Cnf(len(placements)))
    return {reference.as_set(placements.tiles[-x] for x in clause) for clause in cnf.clauses()}


def test_the_two_smallest_patterns_of_three_bars_are_found():
    upright = [("I3", frozenset((r, c) for r in range(3))) for c in range(3)]
    stack = [("I3", frozenset((r, c) for c in (1, 2, 3))) for r in range(3)]
    assert {frozenset(upright), frozenset([upright[0], *stack])} <= dominance_clauses(load("3x4"))


def test_dominance_keeps_a_tiling_of_each_area_and_drops_others():
    dropped = 0
    for instance in (draw_anything(Random(seed)) for seed in range(70)):
        if not instance.board.wrap and instance.board.area <= 8 and instance.board.ndim == 2:
            forbidden, every = dominance_clauses(instance), reference.packings(instance)
            kept = [p for p in every if not any(pattern <= p for pattern in forbidden)]
            covered = [
                {frozenset().union(*(c for _, c in p)) for p in own} for own in (kept, every)
            ]
            assert covered[0] == covered[1]
            dropped += len(every) - len(kept)
    assert dropped > 50


def test_dominance_exchanges_no_piece_whose_supply_is_limited():
    assert dominance_clauses(load("1x2", "I1,I2"))
    assert not dominance_clauses(load("1x2", "I1,I2:1"))


@pytest.mark.parametrize(
    "call",
    [
        lambda solver: tilesat.count("3x3", solver=solver),
        lambda solver: list(tilesat.tilings("3x3", solver=solver)),
        lambda solver: tilesat.solve("3x3", solver=solver, rules="tatami"),
        lambda solver: tilesat.solve(load("3x3", wrap=[0]), solver=solver),
        lambda _: tilesat.optimize("3x3", goal="max-weight", solver="maxsat:dominance=on"),
        lambda _: export("3x3", dominance=True, rules="tatami"),
    ],
)
def test_dominance_is_refused_where_it_is_unsound(call):
    with pytest.raises(Declined, match="dominance clauses"):
        call("sat:dominance=on")


@pytest.mark.parametrize("encoding", ["commander", "product"])
@pytest.mark.parametrize("n", [2, 4, 5, 9, 10, 17, 40])
def test_at_most_one_allows_each_single_and_no_pair(encoding, n):
    variables = range(1, n + 1)
    with Solver(bootstrap_with=at_most(n, 1, encoding)) as solver:
        for true in [(), *zip(variables), *itertools.combinations(variables, 2)]:
            assert solver.solve([x if x in true else -x for x in variables]) == (len(true) < 2)
    assert n < 17 or len(at_most(n, 1, encoding)) < 4 * n


@pytest.mark.parametrize("backend", ["minicard", "gluecard3", "gluecard4"])
def test_native_cardinality_needs_no_clause_for_at_most(backend):
    instance = load("4x4", "I2,L3:2")
    result = ask(instance, Count(), f"sat:{backend},encoding=native", seed=3)
    assert (result.count, result.stats["clauses"]) == (len(reference.packings(instance)), 16)
    with pytest.raises(Declined, match="need one of gluecard3"):
        ask(instance, Count(), "sat:encoding=native")


@pytest.mark.parametrize("strategy", ["sat,restart=0", "sat:glucose42,rnd_freq=0.5"])
def test_a_back_ends_option_changes_its_search(strategy):
    region = replace(tilesat.generate("mutilated", 12), meta={})
    plain, tuned = (
        tilesat.solve(region, solver=each, presolve=False).stats["conflicts"]
        for each in (strategy.rpartition(",")[0], strategy)
    )
    assert plain != tuned


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("sat:phaze=0", "options of cadical195, such as phase"),
        ("sat:phase=2", "at most 1"),
        ("sat:minisat22,phase=0", "no setting 'phase'"),
        ("sat:formulation=hight", "no formulation 'hight'; choose from cover, edges, height"),
    ],
)
def test_a_mistyped_option_is_not_ignored(strategy, message):
    with pytest.raises(tilesat.InputError, match=message):
        tilesat.Strategy.of(strategy)
