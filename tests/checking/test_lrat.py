"""The LRAT checker, against its definition written out naively, and against outside checkers."""

import itertools
from random import Random

import lrat_reference
import numpy as np
import pytest
from instances_for_tests import notched_square
from lrat_reference import clauses_in, line_of, outside_verdict, refutes
from pysat.solvers import Glucose3

import tilesat
from tilesat.checking.lrat import flaw_in_lrat
from tilesat.checking.lrat_lines import NoStep, steps_in

SQUARE = [[*signs] for signs in itertools.product([1, -1], [2, -2])]
#: Small proofs that define variables: by a colouring, by boundary words and by heights.
PROVED = {
    "colouring": (tilesat.load(tilesat.Board((6, 6), [(0, 0), (5, 5)]), "I2"), "arguments"),
    "words": (notched_square(12), "arguments"),
    "heights": (notched_square(12), "height"),
}


def flaw(clauses, lines):
    return flaw_in_lrat([np.array([clause], np.int64) for clause in clauses], steps_in(lines))


def accepts(clauses, steps):
    return flaw(clauses, [*map(line_of, steps)]) is None


@pytest.fixture(scope="module", params=PROVED)
def proved(request):
    """The text of a formula, and the steps of its proof."""
    instance, solver = PROVED[request.param]
    lines = tilesat.prove(instance, format="lrat", solver=solver).certificate["proof"]
    steps = lrat_reference.steps_in(lines)
    assert any(hint < 0 for _, _, hints in steps for hint in hints)
    return tilesat.export(instance), steps


def mutated(steps, random):
    """Change one literal or hint, drop a step, or delete a clause."""
    at = random.randrange(len(steps))
    name, clause, hints = steps[at]
    clause, hints = list(clause), list(hints)
    numbers = random.choice([clause, hints]) or clause or hints
    place = random.randrange(len(numbers))
    match random.choice(["drop step", "delete", "drop", "negate", "move", "repeat", "other"]):
        case "drop step":
            return steps[:at] + steps[at + 1 :]
        case "delete":
            return [*steps[:at], (name - 1, None, [random.randint(1, name - 1)]), *steps[at:]]
        case "drop":
            del numbers[place]
        case "negate":
            numbers[place] *= -1
        case "move":
            numbers.insert(0, numbers.pop(place))
        case "repeat":
            numbers.insert(place, numbers[place])
        case "other":
            numbers[place] = random.randint(1, abs(numbers[place]) + 1)
    return [*steps[:at], (name, clause, hints), *steps[at + 1 :]]


def test_a_mutated_proof_gets_the_verdict_of_the_definition(proved):
    dimacs, steps = proved
    clauses, random = clauses_in(dimacs), Random(0)
    verdicts = []
    for spoilt in (mutated(steps, random) for _ in range(80)):
        verdicts.append(refutes(clauses, spoilt))
        assert accepts(clauses, spoilt) == verdicts[-1]
    assert 0 < sum(verdicts) < 40


@pytest.mark.skipif("cake_lpr" not in lrat_reference.OUTSIDE_CHECKERS, reason="needs cake_lpr")
def test_no_mutated_proof_passes_that_the_verified_checker_rejects(proved, tmp_path):
    """That checker is the stricter only about a clause that repeats a literal."""
    dimacs, steps = proved
    formula, proof = tmp_path / "a.cnf", tmp_path / "a.lrat"
    formula.write_text(dimacs)
    random = Random(1)
    for spoilt in [steps, *(mutated(steps, random) for _ in range(25))]:
        proof.write_text("".join(line_of(step) + "\n" for step in spoilt))
        has_repeats = any(len(set(clause)) < len(clause) for _, clause, _ in spoilt if clause)
        if accepts(clauses_in(dimacs), spoilt) and not has_repeats:
            assert outside_verdict("cake_lpr", formula, proof)


def test_no_proof_survives_the_change_of_the_clauses_that_a_model_breaks(proved):
    dimacs, steps = proved
    clauses, random = clauses_in(dimacs), Random(0)
    variables = {abs(literal) for clause in clauses for literal in clause}
    for _ in range(10):
        model = {v if random.random() < 0.1 else -v for v in variables}
        mended = [c if model & set(c) else [-c[0], *c[1:]] for c in clauses]
        assert not accepts(mended, steps)


def random_step(random, present, name):
    """Return a deletion, or a clause with hints that often do: it lists the clause's partners."""
    if random.random() < 0.3:
        return name, None, random.sample(sorted(present), min(len(present), 2))

    def some_names():
        return random.choices([*present, name], k=random.choice([0, 0, 1, 1, 2]))

    clause = random.choices([1, -1, 2, -2, 3, -3, 4, -4], k=random.choice([0, 1, 1, 1, 2, 2]))
    partners = [other for other in present if clause and -clause[0] in present[other]]
    if partners and random.random() < 0.3:
        partners[random.randrange(len(partners))] = random.choice(sorted(present))
    hints = some_names()
    for partner in partners:
        hints += [-partner, *some_names()]
    return name, clause, hints


@pytest.mark.parametrize("seed", range(8))
def test_no_run_of_accepted_steps_makes_a_formula_unsatisfiable(seed):
    """Keep each random step that the checker takes, and have a SAT solver look at what is left."""
    random, n_rat_steps = Random(seed), 0
    formula = [[1, 2], [-1, -2], [1, 3], [-3, 2, 1]]
    for _ in range(12):
        present, lines = dict(enumerate(formula, 1)), []
        for name in range(5, 45):
            _, clause, hints = step = random_step(random, present, name)
            said = flaw(formula, [*lines, line_of(step)])
            assert said is not None
            if said != "it does not reach the empty clause":
                continue
            lines.append(line_of(step))
            if clause is None:
                present = {other: present[other] for other in present if other not in hints}
            else:
                present[name] = clause
                n_rat_steps += any(hint < 0 for hint in hints)
            with Glucose3(bootstrap_with=present.values()) as solver:
                assert solver.solve(), lines
    assert n_rat_steps


#: Each is a proof for the satisfiable formula (1) (2 or 3), and the clause at which it must fail.
FORGERIES = {
    "a partner is left out": (["3 -1 0 0", "4 0 1 3 0"], 3),
    "a unit outlives its reason": (
        ["3 4 0 0", "4 5 -4 0 0", "4 d 4 0", "5 -5 0 0", "6 0 3 4 5 0"],
        6,
    ),
    "a variable is defined twice": (["3 4 0 0", "4 -4 0 0", "5 0 3 4 0"], 4),
    "one partner is listed for two": (
        ["3 4 1 0 0", "4 4 0 0", "5 -4 0 -3 1 -3 1 0", "6 0 4 5 0"],
        5,
    ),
    "another clause is listed for the partner": (["3 4 0 0", "4 -4 0 -1 1 0", "5 0 3 4 0"], 4),
    "a repeated literal counts a partner twice": (
        ["3 4 4 1 0 0", "4 4 0 0", "5 -4 0 -3 1 0", "6 0 4 5 0"],
        5,
    ),
    "deleting twice hides a partner": (
        ["3 4 1 0 0", "4 4 0 0", "4 d 3 3 0", "5 -4 0 0", "6 0 4 5 0"],
        5,
    ),
    "the pivot is not the first literal": (["3 -1 4 0 0", "4 -4 0 -3 0", "5 0 1 4 3 0"], 3),
    "a name is used again": (["3 4 0 0", "3 5 0 0", "4 -4 0 0", "5 0 3 4 0"], 3),
    "a clause is its own hint": (["3 -1 0 1 3 0", "4 0 1 3 0"], 3),
    "a hint has two open literals": (["3 4 -2 0 0", "4 5 0 0", "5 0 2 3 0"], 5),
    "the empty clause has no pivot": (["3 0 0"], 3),
    "the formula is deleted first": (["2 d 1 0", "3 -1 0 0", "4 0 1 3 0"], 4),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forgery_fails_at_its_false_step(forgery):
    lines, name = FORGERIES[forgery]
    assert flaw([[1], [2, 3]], lines).startswith(f"clause {name} ")


def test_names_may_have_gaps_and_lines_may_be_saved_in_any_way():
    lines = ["c a remark", "", " 70  1 1 0 1 2 0\r", "70 d 1 2 0", "900\t0 70 3 4 0", "901 0 0"]
    assert flaw(SQUARE, lines) is None
    assert flaw(SQUARE, lines[:-2]) == "it does not reach the empty clause"


@pytest.mark.parametrize(
    "text",
    ["5 1 0", "1 0", "d 1 0", "5 d -1 0", "5 1 0 1 0 2 0", "-5 1 0 1 2 0", "5 x 0 0", "\u0665 0 0"],
)
def test_a_line_that_is_no_step_is_named(text):
    with pytest.raises(NoStep, match="line 2 is not"):
        flaw(SQUARE, ["c first", text])


def test_huge_numbers_take_no_room():
    assert flaw(SQUARE, [f"{10**17} 1 0 1 2 0", f"{10**17 + 1} 0 {10**17} 3 4 0"]) is None
    with pytest.raises(tilesat.InputError, match="TILESAT_MAX_VARIABLES"):
        flaw(SQUARE, [f"5 {10**17} 0 0"])
    with pytest.raises(NoStep):
        flaw(SQUARE, [f"5 {10**30} 0 0"])
