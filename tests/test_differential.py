"""A short run of the differential tester, and proof that it can fail."""

import itertools
from dataclasses import replace

import differential
import pytest
from differential.covers import draw_cover_case

import tilesat
from tilesat.solvers import registry


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_no_solver_differs_from_the_reference(first):
    assert differential.run(range(first, first + 50)).total() > 300


@pytest.mark.parametrize("first", [0, 25])
def test_no_solver_differs_on_exact_covers_with_colours(first):
    compared = differential.run(range(first, first + 25), draw=draw_cover_case)
    assert {"auto", "dlx", "masks", "sat", "cpsat"} <= {solver for solver, _ in compared}


@pytest.mark.parametrize("name", registry.names())
def test_the_draws_reach_every_solver_and_each_of_its_questions(name):
    kind, met = registry.find(name), set()
    for seed in range(1000, 2000):
        if differential.draw_case(differential.Random(seed)).question not in kind.questions - met:
            continue
        met |= {q for solver, q in differential.run([seed], [kind]) if solver == name}
        if met == kind.questions:
            return
    if name in (*differential.drawing.NEEDS, "ganak") and not met:
        with pytest.raises(tilesat.Declined, match=r"needs the (name of a program|package)"):
            strategy = tilesat.Strategy(
                differential.drawing.draw_solver(differential.Random(), kind), False
            )
            getattr(tilesat, min(kind.questions))("2x3", "I2", solver=strategy)
        pytest.skip(f"{name} is not installed")
    assert met == kind.questions


def test_a_planted_fault_is_found_and_shrunk():
    class Forgetful(registry.find("dlx")):
        """Takes a piece with no supply left for one that is unlimited."""

        def count(self, instance, question, run):
            pieces = [replace(p, most=p.most or None) for p in instance.pieces]
            return super().count(replace(instance, pieces=pieces), question, run)

    with pytest.raises(differential.Difference, match=r"tilesat\.count") as found:
        differential.run(itertools.islice(itertools.count(), 500), [Forgetful])
    instance = found.value.case.instance
    assert instance.board.area <= 4 and len(instance.pieces) <= 2
