"""Every public constructor checks its arguments."""

import dataclasses
import inspect
from fractions import Fraction

import numpy as np
import pytest

import tilesat
from tilesat import Board, InputError, Instance, Piece, Tiling

DOMINO = [(0, 0), (0, 1)]
#: Good arguments for each public class that a user makes. The test spoils one at a time.
GOOD = {
    "Board": {"size": (2, 2), "holes": [(0, 0)], "optional": [(1, 1)], "wrap": [1]},
    "Piece": {"name": "a", "cells": DOMINO, "least": 1, "most": 2, "turn": "free", "weight": 2},
    "Instance": {"board": Board((2, 2)), "pieces": "I2", "placed": [], "name": "", "meta": {}}
    | {"rules": ["tatami"]},
    "Among": {"tiles": [("I2", DOMINO)], "count": (0, 1)},
    "SatModel": {"board": "2x2", "pieces": "I2", "formulation": "edges", "encoding": "ladder"},
    "CpSatModel": {"board": "2x2", "pieces": "I2", "rules": "tatami"},
    "Solve": {"certify": True, "core": False},
    "Count": {"mod": 5, "weighted": True, "maximal": False, "distinct": "all", "by": "I2"},
    "Enumerate": {"limit": 3, "distinct": "rotations"},
    "Estimate": {"error": 0.5, "seed": 1, "weighted": True, "maximal": True},
    "FindMarginals": {"error": 0.5, "seed": 1},
    "FindBackbone": {},
    "Sample": {"n": 2, "seed": 1, "approximate": True},
    "Optimize": {"goal": "max-cover"},
    "Chance": {"seed": 1},
    "Tiling": {"tiles": [("I2", DOMINO)]},
    "Tile": {"piece": "I2", "cells": DOMINO},
    "Result": {"solver": "mine", "stats": {}, "steps": (), "instance": None},
    "Tileable": {"tiling": Tiling()},
    "Untileable": {"reason": "No.", "certificate": None, "obstruction": {}}
    | {"core": ((0, 0),), "core_minimal": True},
    "Counted": {"count": 3, "mod": 5},
    "Estimated": {"log10": 2.0, "interval": (1.0, 3.0), "cause": "time"},
    "Marginals": {"placements": Tiling(), "p": np.zeros(0), "error": 0.1, "cause": "time"},
    "Backbone": {"always": Tiling(), "never": Tiling(), "sometimes": Tiling()},
    "NearlyUniform": {"tiles": [("I2", DOMINO)], "distance": 0.1},
    "Optimal": {"value": 3, "tiling": Tiling(), "goal": "max-cover"},
    "Unknown": {"cause": "time", "at_least": 1, "bounds": (1, None), "best": Tiling()},
    "Crosscheck": {"counts": {}, "declined": {}, "cut_off": {}, "failed": {}},
    "Verdict": {"valid": True, "reason": "Yes."},
    "Route": {"board": Board((1, 2)), "edges": [DOMINO]},
    "Routed": {"route": tilesat.Route(Board((1, 2)), ())},
    "Unroutable": {"reason": "No."},
    "Recurrence": {"coefficients": (1, 1), "numerator": (1,), "bound": 2},
    "Series": {"counts": (1, 2), "recurrence": None},
    "Setting": {"help": "", "choices": ["a"], "least": 0, "noun": "word"} | {"default": "a"},
    "Strategy": {"solver": tilesat.Solver(), "presolve": True, "seed": 1, "threads": 2},
    "Entry": {"path": "a.json", "digest": "0", "family": "", "status": "open", "count": 1},
    "Automaton": {"start": 0, "step": lambda state: [], "accept": None},
    "Score": dict.fromkeys(["tasks", "solved", "unique", "fastest"], 1)
    | {"solver": "a", "par2": 1.0, "unsolved": {}},
    "Comparison": {"a": "a", "b": "b", "ratio": 1.0, "interval": (0.5, None), "p": 1.0},
    "Growth": {"family": "", "solver": "a", "variable": "size", "runs": 9, "cut_off": 0}
    | {"rate": 0.2, "interval": (0.1, 0.3), "offset": 0.0},
    "Contribution": {"solver": "a", "marginal": 0.5, "shapley": 1.0},
    "Portfolio": {"solvers": ["a"], "par2": 1.0, "proved": True},
    "Predictor": {"feature": "holes", "instances": 9}
    | dict.fromkeys(["r2", "rho", "rho_within", "seconds"], 0.5),
    "Selector": dict.fromkeys(["par2", "with_features", "single_best", "oracle", "ratio", "p"], 0.5)
    | {"interval": (0.1, None)},
    "Curated": {"entries": [], "tried": 0, "rejected": {}, "shortfall": ""},
    "Disagreement": {"instance": "a", "digest": "0", "claims": {}, "wrong": [], "disputed": []},
}
#: A plug-in is handed the first four, and a `Record` is a plain dictionary that `report` checks.
ELSEWHERE = {"Run", "Cnf", "Placements", "ExactCover", "Record", "Report", "Solver"}
ELSEWHERE |= {
    "Cover",
    "Family",
    "Feature",
    "Formulation",
    "Rule",
}  # These take no arguments, nor do those below.
ELSEWHERE |= {"Question", "CoverSolver", "SearchSolver"}
ELSEWHERE |= {"CnfSolver", "ProgramSolver"}  # Their settings are read as those of any solver.
MODULES = [tilesat, tilesat.experiments, tilesat.generators, tilesat.strips]
CLASSES = {
    name: thing
    for module in MODULES
    for name in module.__all__
    if inspect.isclass(thing := getattr(module, name)) and not issubclass(thing, BaseException)
}


@pytest.mark.parametrize("name", sorted(CLASSES.keys() - ELSEWHERE))
def test_each_argument_is_checked(name):
    CLASSES[name](**GOOD[name])
    for argument in GOOD[name]:
        real = isinstance(GOOD[name][argument], float)
        any_value = real or (argument in ("start", "least", "default") and name != "Piece")
        wrong_list = ["a"] if argument == "interval" else [1.5]
        bad_values = [] if argument == "default" else [wrong_list]
        if not any_value:
            bad_values.append(1.5)
        for bad in bad_values:
            with pytest.raises(InputError):
                CLASSES[name](**GOOD[name] | {argument: bad})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Piece("a", DOMINO, weight=1.5), "piece a: weight must be a whole number, not 1.5"),
        (lambda: Piece("a", DOMINO, weight=Fraction(1, 2)), "whole number"),
        (lambda: Piece("a", DOMINO, weight=float("inf")), "whole number"),
        (lambda: Piece("a", DOMINO, most="2"), "most must be a whole number"),
        (lambda: Piece("a", DOMINO, True), "least must be a whole number"),
        (lambda: Piece("a", [(0, 0.5)]), "a cell of piece a"),
        (lambda: Piece("a", ["##", "#."]), "a cell of piece a"),
        (lambda: Piece("a", [()]), "one or more cells"),
        (lambda: Instance("6x6", "I3"), r"such as Board\(\(6, 10\)\)"),
        (lambda: Instance(Board((6, 6)), "hook.txt"), "use tilesat.load"),
        (lambda: Board.from_grid([[1, 1], [1]]), "same length"),
        (lambda: Tiling([("I2",)]), "name and its cells"),
        (lambda: tilesat.count("2x2", mod=2.5), "modulus must be a whole number"),
        (lambda: tilesat.count("2x2", weighted="no"), "weighted must be on or off"),
        (lambda: tilesat.count("2x2", timeout="1"), "timeout must be a number"),
        (lambda: tilesat.count("2x2", jobs=1.5), "jobs must be a whole number"),
        (lambda: tilesat.tilings("2x2", limit=1.5), "limit must be a whole number"),
        (lambda: tilesat.Estimated(5.0, (1.0, 3.0)), "no interval round the estimate"),
        (lambda: tilesat.Marginals(Tiling(), np.ones(2)), "a share for each"),
        (lambda: tilesat.sample("2x2", n="3"), "number of samples"),
        (lambda: tilesat.load("##\n", cell_width="2"), "cell_width"),
        (lambda: tilesat.experiments.Report([{"solver": "a"}]), "not a run"),
    ],
)
def test_the_message_names_the_argument(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("default", "given", "read"),
    [(0, "3", 3), (0, 3.0, 3), (0, np.int8(3), 3), (0.5, "3", 3.0), (False, "ON", True)],
)
def test_a_setting_takes_a_value_or_its_text(default, given, read):
    value = tilesat.Setting(default).read("x", given)
    assert (value, type(value)) == (read, type(read))


@pytest.mark.parametrize(
    ("default", "given", "message"),
    [
        (0, 2.5, "x must be a whole number, not 2.5"),
        (0, True, "x must be a whole number, not True"),
        (0, "-1", "x must be at least 0, not -1"),
        (0.5, "nan", "x must be at least 0, not nan"),
        (0.5, "half", "x must be a number, not 'half'"),
        (False, None, "x must be on or off"),
    ],
)
def test_a_setting_is_refused_as_an_argument_is(default, given, message):
    with pytest.raises(InputError, match=message):
        tilesat.Setting(default, least=0).read("x", given)


def test_numpy_numbers_become_exact_ones():
    heavy = Piece("a", np.array(DOMINO), np.int8(0), 4.0, weight=np.int64(2**40))
    plain = Piece("a", DOMINO, 0, 4, weight=2**40)
    assert tilesat.count("2x4", heavy, weighted=True, solver="dlx").count == 5 * 2**160
    assert tilesat.load("2x4", heavy).digest == tilesat.load("2x4", plain).digest


def test_an_instance_takes_specs_and_plain_tiles():
    assert tilesat.count(Instance(Board((6, 6)), "I3")).count == 64
    begun = Instance(Board((3, 3)), ["I3"], placed=[("I3", [(0, 0), (0, 1), (0, 2)])])
    assert tilesat.count(begun).count == 1
    assert dataclasses.replace(begun, name="same") == begun


def test_a_count_that_is_no_whole_number_is_a_wrong_answer():
    class Rounding(tilesat.Solver):
        name = "rounding"

        def count(self, instance, question, run):
            return 36.0

    with pytest.raises(tilesat.WrongAnswer, match=r"36\.0 for a count"):
        tilesat.count("4x4", "I2", solver=Rounding())
