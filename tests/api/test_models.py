import pytest
import reference
from ortools.sat.python.cp_model import CpSolver
from pysat.card import CardEnc
from pysat.solvers import Solver

import tilesat
from tilesat import Board, CpSatModel, InputError, Instance, SatModel, WrongAnswer

BEGUN = Instance(Board((4, 4)), "I2", [("I2", [(0, 0), (1, 0)])])


def is_flat(cells):
    return len({row for row, _ in cells}) == 1


EXPECTED = {p for p in reference.packings(BEGUN) if sum(is_flat(c) for _, c in p) == 4}


def flat_variables(model):
    return [model.variable(*t) for t in model.placements.tiles.values() if is_flat(t.cells)]


def sat_model():
    model = SatModel(BEGUN, formulation="height", encoding="product")
    model.cnf.extend(CardEnc.equals(flat_variables(model), 4, top_id=model.cnf.nv))
    model.cnf.append([model.new_variable(), model.new_variable()])
    return model


def cpsat_model():
    cp = CpSatModel(BEGUN)
    cp.model.add(sum(flat_variables(cp)) == 4)
    cp.model.maximize(cp.model.new_int_var(0, 3, "free"))
    return cp


@pytest.mark.parametrize("make", [sat_model, cpsat_model])
def test_added_constraints_hold_and_free_variables_count_nothing_twice(make):
    model = make()
    assert model.count().count == len(EXPECTED) > 1
    assert set(map(reference.as_set, model.tilings())) == EXPECTED
    assert reference.as_set(model.solve(timeout=60).tiling) in EXPECTED


def test_an_assignment_found_elsewhere_is_decoded_and_checked():
    sat, cp = sat_model(), cpsat_model()
    with Solver(bootstrap_with=sat.cnf) as solver:
        assert solver.solve() and reference.as_set(sat.decode(solver.get_model())) in EXPECTED
    (solver := CpSolver()).solve(cp.model)
    assert reference.as_set(cp.decode(solver)) in EXPECTED
    with pytest.raises(WrongAnswer, match="not covered"):
        sat.decode([1])


def test_a_model_that_has_lost_clauses_is_not_counted():
    model = SatModel("2x2", "I2")
    del model.cnf.clauses[0:2]
    with pytest.raises(WrongAnswer, match="no tiling"):
        model.count(solver="sat:glucose4")


def test_variables_are_those_of_the_export():
    lines = tilesat.export("3x3", "L3").splitlines()
    for x, tile in tilesat.placements("3x3", "L3").tiles.items():
        assert f'c var {x} "L3" ' + " ".join(f"{r},{c}" for r, c in tile.cells) in lines


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.count(solver="dlx"), "reads no CNF"),
        (lambda model: model.count(solver="sat:encoding=ladder"), "the formula is made"),
        (lambda model: model.count(presolve=True), "as it stands"),
        (lambda model: model.variable("I2", [(0, 0), (1, 1)]), "no placement lays 'I2' on"),
    ],
)
def test_what_would_drop_the_added_constraints_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call(SatModel("2x2", "I2"))
