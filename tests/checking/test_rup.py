"""The proof checker, against its definition written out naively, and against dratify."""

import itertools
import random

import dratify
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.examples.genhard import PHP
from pysat.solvers import Solver

from tilesat.checking.rup import flaw_in_proof


def line(clause, deletes=False):
    return "d " * deletes + " ".join(map(str, [*clause, 0]))


def accepts(clauses, proof):
    blocks = [np.array([clause], np.int64) for clause in clauses]
    return flaw_in_proof(blocks, proof) is None


def follows(clauses, clause):
    true = {-x for x in clause}
    while not any(-x in true for x in true):
        left = [{x for x in c if -x not in true} for c in clauses if not true & set(c)]
        if set() in left:
            return True
        if not (units := {min(c) for c in left if len(c) == 1}):
            return False
        true |= units
    return True


CLAUSE = st.lists(st.integers(-4, 4).filter(bool), min_size=1, max_size=4)


@settings(max_examples=1500)
@given(st.lists(CLAUSE, min_size=6, max_size=24), st.lists(CLAUSE, max_size=5))
def test_it_accepts_just_what_the_definition_does(clauses, lemmas):
    lemmas = [*lemmas, []]
    valid = all(follows(clauses + lemmas[:at], lemma) for at, lemma in enumerate(lemmas))
    assert accepts(clauses, [*map(line, lemmas)]) == valid


def random_formula(rng, n=14):
    return [[v * rng.choice([1, -1]) for v in rng.sample(range(1, n + 1), 3)] for _ in range(6 * n)]


def refuted(seed):
    """Return a formula without a model, and a solver's proof."""
    rng = random.Random(seed)
    while True:
        clauses = PHP(4).clauses if seed % 5 == 0 else random_formula(rng)
        with Solver(["glucose3", "cadical195"][seed % 2], clauses, with_proof=True) as solver:
            if not solver.solve():
                return clauses, [*solver.get_proof(), "0"]


def mutated(proof, rng):
    steps = [[*map(int, text.split()[:-1])] for text in proof if text[0] != "d"]
    steps = steps[: steps.index([])]
    for _ in range(rng.randint(1, 2)):
        if not steps:
            break
        step = steps[at := rng.randrange(len(steps))]
        steps[at : at + 1] = rng.choice([[], [step[1:] or step], [[-step[0], *step[1:]]]])
        if rng.random() < 0.3:
            steps.insert(0, steps.pop() if steps else step)
    return [*map(line, steps), "0"]


def test_a_mutated_proof_gets_the_verdict_of_a_second_checker():
    verdicts = []
    for seed in range(40):
        (clauses, proof), rng = refuted(seed), random.Random(seed)
        assert accepts(clauses, proof)
        formula = dratify.parse_dimacs("\n".join([f"p cnf 20 {len(clauses)}", *map(line, clauses)]))
        for _ in range(10):
            spoilt = mutated(proof, rng)
            verdicts.append(dratify.check_proof(formula, "\n".join(spoilt), check_rat=False).ok)
            assert accepts(clauses, spoilt) == verdicts[-1]
    assert 40 < sum(verdicts) < 360


@pytest.mark.parametrize("seed", range(10))
def test_no_proof_survives_the_loss_of_the_clauses_that_a_model_breaks(seed):
    (clauses, proof), rng = refuted(seed), random.Random(seed)
    for _ in range(20):
        model = {v * rng.choice([1, -1]) for v in range(1, 21)}
        assert not accepts([clause for clause in clauses if model & set(clause)], proof)


SQUARE = [[*signs] for signs in itertools.product([1, -1], [2, -2])]


def test_a_deleted_clause_is_gone_and_its_copy_is_not():
    assert not accepts(SQUARE, ["d 2 1 0", "1 0", "0"])
    assert accepts([*SQUARE, [2, 1]], ["d 2 1 0", "1 0", "0"])
    assert accepts(SQUARE, ["d 5 6 0", "d 0", "c a remark", "", " 1  1 0\r", "0"])


@pytest.mark.parametrize(
    "text", ["1", "1 0 2 0", "x 0", "-0", "1.5 0", "d", "9" * 30 + " 0", "٣ 0"]
)
def test_a_line_that_is_no_clause_is_named(text):
    assert "line 2 is not a clause" in flaw_in_proof([np.array(SQUARE)], ["1 0", text, "0"])


def test_the_faulty_line_is_named_and_huge_variables_take_no_room():
    proof = ["c first", f"1 {2**50} 0", f"-{2**50} 0", "0"]
    assert flaw_in_proof([np.array(SQUARE)], proof).startswith("line 3 does not follow")
    assert "empty clause" in flaw_in_proof([np.array(SQUARE)], [])
    assert "empty clause" in flaw_in_proof([], [])
    assert flaw_in_proof([np.zeros((1, 0), np.int64)], []) is None
