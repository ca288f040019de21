"""Outside programs other than SAT solvers: real ones where they are installed, and scripts."""

import shutil
import sys
from pathlib import Path

import pytest
import reference

import tilesat

RC2 = Path(sys.executable).with_name("rc2.py")
PUZZLES = [("3x4", "I3"), ("3x3", "L3"), ("3x4", "L4:1-2,I2:0-2"), ("1x2", "I3"), ("3x3", "I3:2")]
OPTIMISERS = ["opb:clasp", "wcnf:clasp", f"wcnf:{RC2},args=-vv,header=off", "lpfile:glpsol"]

#: A program that behaves as Knuth's do, for items without multiplicities.
KNUTH = """
import sys
head, *options = [line.split() for line in sys.stdin if not line.startswith("|")]
def covers(left, taken):
    if not left:
        yield []
    for option in options:
        if left and min(left) in option and not taken & set(option):
            for rest in covers(left - set(option), taken | set(option)):
                yield [option, *rest]
found = list(covers(set(head[: [*head, "|"].index("|")]), set()))
if sys.argv[1:] == ["m1", "t1"] and (found := found[:1]):
    print("1:", *(f" {' '.join(reversed(option))} (1 of 2)" for option in found[0]), sep="\\n")
print(f"Altogether {len(found)} solutions, 4+1 mems, 13 updates, 7 nodes.", file=sys.stderr)
sys.exit(11)  # As dlx1 does, whose main returns nothing.
"""


def installed(strategy):
    if not shutil.which(program := tilesat.Strategy.of(strategy).solver.program):
        pytest.skip(f"needs {program}")
    return {"solver": strategy, "presolve": False}


def script(folder, body, shell="/bin/sh"):
    (path := folder / "program").write_text(f"#!{shell}\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("strategy", [*OPTIMISERS, "lpfile:cbc", "opb:minisat+"])
def test_real_programs_solve_and_optimize(strategy):
    options = installed(strategy)
    for puzzle in PUZZLES:
        tileable = bool(reference.packings(tilesat.load(*puzzle)))
        assert (tilesat.solve(*puzzle, **options).status == "tileable") == tileable
    for goal, pieces in ("max-cover", "T4"), ("min-pieces", "I1,L3,O4"), ("min-maximal", "I3"):
        expected = tilesat.optimize("4x5", pieces, goal=goal, solver="profile").value
        assert tilesat.optimize("4x5", pieces, goal=goal, **options).value == expected


def test_a_real_program_counts():
    options = installed("counter:clasp,args=0 -q")
    assert tilesat.count("6x6", "I2", **options).count == 6728
    assert tilesat.count("3x3", "I2", **options).count == 0
    with pytest.raises(tilesat.Declined, match="does not project"):
        tilesat.count("4x4", "I2:3,I1", **options)
    with pytest.raises(tilesat.SolverError, match="without a clear answer"):
        tilesat.count("6x6", "I2", solver="counter:clasp")  # It stops at one model: "1+".


def test_an_optimiser_that_is_cut_off_hands_over_its_best():
    options = installed("wcnf:clasp") | {"goal": "max-cover", "timeout": 1}
    result = tilesat.optimize("15x15", "X5", **options)
    assert result.best.area == result.bounds[0] > 0


def test_a_budget_reaches_a_program():
    options = installed("dimacs:cadical,args=-c %conflicts")
    instance = tilesat.generate("twisted", 24, 1)
    [run] = tilesat.bench(instance, options["solver"], timeout=60, conflicts=500)
    assert run["outcome"] == "budget" and 500 <= run["stats"]["conflicts"] < 1000


def test_an_exact_cover_program(tmp_path):
    options = {"solver": f"dlxfile:{script(tmp_path, KNUTH, sys.executable)}", "presolve": False}
    for puzzle in ("2x4", "I2"), ("3x3", "I2"), ("2x3", "I2,I1:0-1,L3:1"):
        expected = len(reference.packings(tilesat.load(*puzzle)))
        result = tilesat.solve(*puzzle, **options)
        assert (result.status == "tileable", result.stats["nodes"]) == (expected > 0, 7)
        assert tilesat.count(*puzzle, **options).count == expected


@pytest.mark.parametrize(
    "printed",
    ["c s exact arb int 36", "s mc 36", "s pmc 36", "s 36", "# solutions \n36", "c Models : 36"],
)
def test_each_form_of_count_is_read_and_cross_checked(tmp_path, printed):
    solver = "counter:" + str(script(tmp_path, f'echo "{printed}"'))
    with pytest.warns(UserWarning, match="DISAGREEMENT on 2x2"):
        runs = tilesat.bench(
            ["4x4", "2x2"], [solver, "dlx"], pieces="I2", question="count", timeout=60
        )
    assert [run["outcome"] for run in runs] == ["answer", "answer", "disputed", "disputed"]


def test_a_counter_is_told_which_variables_to_count(tmp_path):
    solver = f"counter:{script(tmp_path, f'head -3 $1 > {tmp_path}/seen; echo s mc 2')}"
    tilesat.count("3x3", "I2", solver=f"{solver},encoding=ladder", presolve=False)
    shown = " ".join(map(str, range(1, 13)))
    assert (tmp_path / "seen").read_text().splitlines()[::2] == ["c t pmc", f"c p show {shown} 0"]


@pytest.mark.parametrize(
    ("kind", "body", "expected"),
    [
        ("wcnf", "echo v 0000; echo o 4; echo v 1100; echo o 0; echo s OPTIMUM FOUND; exit 30", 4),
        ("wcnf", "echo v 1000; echo s SATISFIABLE", "without a clear answer"),
        ("opb", "echo v x1 x2 x3; echo s OPTIMUM FOUND", "more than once"),
        ("opb", "echo s OPTIMUM FOUND", "gave no model"),
        ("lpfile", "echo 'Status: INTEGER NON-OPTIMAL' > $2", "without a clear answer"),
    ],
)
def test_only_a_proved_and_checked_optimum_is_taken(tmp_path, kind, body, expected):
    options = {"goal": "max-cover", "solver": f"{kind}:{script(tmp_path, body)}", "presolve": False}
    if isinstance(expected, int):
        assert tilesat.optimize("2x2", "I2", **options).value == expected
    else:
        with pytest.raises(tilesat.SolverError, match=expected):
            tilesat.optimize("2x2", "I2", **options)
