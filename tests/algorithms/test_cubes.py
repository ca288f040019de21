import random

import numpy as np
import pytest
from instances_for_tests import run_on
from pysat.solvers import Solver

from tilesat import Cnf
from tilesat.algorithms.cubes import conquer, searcher
from tilesat.pipeline.journal import Journal


def random_3sat(seed, n=190):
    rng = random.Random(seed)
    picks = (rng.sample(range(1, n + 1), 3) for _ in range(int(4.26 * n)))
    return Cnf(n, [np.array([[v * rng.choice((1, -1)) for v in pick] for pick in picks])])


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_any_number_of_searchers_decides_as_cadical_does(jobs, monkeypatch):
    monkeypatch.setattr(conquer, "_TURN", 30)
    journal, answers = Journal(), set()
    for seed in range(12):
        cnf = random_3sat(seed)
        model = conquer.decide(cnf, range(1, 191), run_on(jobs, report=journal.receive))
        with Solver("cadical195", cnf.clauses()) as cadical:
            assert cadical.solve() == (model is not None)
        assert model is None or all(set(model.tolist()) & set(each) for each in cnf.clauses())
        answers.add(model is None)
    assert len(answers) == 2 and (journal.stats.get("splits", 0) > 5) == (jobs > 1)


def test_a_searcher_that_fails_ends_the_search_with_its_error(monkeypatch):
    turn = searcher.Searcher.turn

    def failing(self, *work):
        if self.seed:
            raise MemoryError
        return turn(self, *work)

    monkeypatch.setattr(conquer, "_TURN", 1)
    monkeypatch.setattr(searcher.Searcher, "turn", failing)
    with pytest.raises(MemoryError):
        conquer.decide(random_3sat(0, 400), range(1, 401), run_on(2))
