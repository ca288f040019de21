"""Formulations with settings of their own, and formulations for CP-SAT."""

from typing import ClassVar

import pytest
from ortools.sat.python import cp_model

import tilesat
from tilesat.encodings.formulation import REGISTRY


class Padded(tilesat.Cover):
    """The cover, with some free variables, and perhaps without the first placement."""

    name = "padded"
    defaults: ClassVar = {"spare": tilesat.Setting(0, "free variables", least=0), "strict": False}

    def build(self, placements, cnf):
        super().build(placements, cnf)
        for _ in range(self.settings["spare"]):
            free = cnf.new_variable()
            cnf.add([free, cnf.new_variable()])
        if self.settings["strict"]:
            cnf.add([-1])


class Steered(tilesat.Cover):
    """CP-SAT tries the placements that lie across first, or else those that stand upright."""

    name = "steered"
    defaults: ClassVar = {"upright": False}

    def build_cpsat(self, placements, model, variables):
        super().build_cpsat(placements, model, variables)
        chosen = [
            x for x, tile in placements.tiles.items() if stands(tile) == self.settings["upright"]
        ]
        first = [variables[x] for x in chosen]
        model.add_decision_strategy(first, cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)


class Lax(tilesat.Formulation):
    name = "lax"

    def build_cpsat(self, placements, model, variables):
        pass


class Clashing(tilesat.Cover):
    name = "clashing"
    defaults: ClassVar = {"encoding": "mine"}


def stands(tile):
    return tile.cells[0][1] == tile.cells[1][1]


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    classes = Padded, Steered, Lax, Clashing
    monkeypatch.setattr(REGISTRY, "added", {kind.name: kind for kind in classes})


@pytest.mark.parametrize("solver", ["sat", "cpsat"])
def test_a_grid_reaches_a_formulation_s_settings(solver):
    grid = f"{solver}:formulation=padded,spare={{0,2}}"
    plain, padded = tilesat.bench("4x4", grid, pieces="I2", question="count", timeout=600)
    assert (plain["count"], padded["count"]) == ("36", "36")
    assert padded["variables"] == plain["variables"] + 4
    assert padded["strategy"] == f"{solver}:formulation=padded:spare=2,presolve=off"
    assert tilesat.count("4x4", "I2", solver=f"{solver}:formulation=padded,strict=on").count == 18


@pytest.mark.parametrize("text", ["sat:formulation=padded,strict=on,spare=1,phase=0", "cpsat"])
def test_a_strategy_s_text_reads_back(text):
    spelled = str(tilesat.Strategy.of(text))
    assert str(tilesat.Strategy.of(spelled)) == spelled


def test_exports_and_certificates_keep_the_settings():
    assert "p cnf 8 " in tilesat.export("2x2", "I2", formulation="padded:spare=2")
    region = tilesat.generate("mutilated", 12)
    proved = tilesat.prove(region, solver="sat:formulation=padded,spare=2")
    assert proved.certificate["formulation"] == "padded:spare=2"
    assert tilesat.verify(region, proved)


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        ("sat:formulation=padded,spare=-1", "spare must be at least 0"),
        ("sat:formulation=padded,extra=1", "no setting 'extra'; it has .*spare, strict"),
        ("sat:spare=1", "no setting 'spare'"),
        ("sat:formulation=clashing", "both have a setting 'encoding'"),
    ],
)
def test_bad_settings(solver, message):
    with pytest.raises(tilesat.InputError, match=message):
        tilesat.Strategy.of(solver)


@pytest.mark.parametrize("upright", [False, True])
def test_cpsat_follows_a_formulation_s_search_strategy(upright):
    solver = f"cpsat:formulation=steered,upright={upright},cp_model_presolve=off"
    found = tilesat.solve("6x6", "I2", solver=solver, presolve=False)
    assert {stands(tile) for tile in found.tiling} == {upright}


@pytest.mark.parametrize("formulation", ["steered", "edges", "height", "padded:spare=1"])
def test_a_formulation_for_cpsat_inherits_the_rest(formulation):
    solver = f"cpsat:formulation={formulation}"
    for asked in {}, {"rules": "tatami"}, {"distinct": "all"}:
        expected = tilesat.count("4x5", "I2", solver="profile", **asked).count
        assert tilesat.count("4x5", "I2", solver=solver, **asked).count == expected
    assert tilesat.CpSatModel("4x4", "I2", formulation=formulation).count().count == 36
    if formulation != "height":
        assert tilesat.optimize("5x5", "I2", goal="max-cover", solver=solver).value == 24


def test_a_model_that_says_too_little_is_caught():
    for ask in tilesat.solve, tilesat.count:
        with pytest.raises(tilesat.WrongAnswer):
            ask("4x4", "I2", solver="cpsat:formulation=lax", presolve=False)


def test_sat_does_not_pass_for_a_formulation_that_only_cpsat_takes():
    with pytest.raises(tilesat.Declined, match="only cpsat takes it"):
        tilesat.solve("4x4", "I2", solver="sat:formulation=steered")
