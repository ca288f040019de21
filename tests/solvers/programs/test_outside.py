"""Outside programs other than SAT solvers: real ones where they are installed, and scripts."""

import shutil
import sys
from pathlib import Path

import pytest
import reference
from stunts import at_any_speed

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


def test_a_program_may_prove_an_optimum_without_saying_so_in_words():
    """With nothing to minimise, clasp prints only SATISFIABLE. Its exit status says the rest."""
    instance = tilesat.load("1x1", "I1:0")
    assert tilesat.optimize(instance, goal="min-maximal", **installed("wcnf:clasp")).value == 0


@pytest.mark.parametrize("strategy", [*OPTIMISERS, "lpfile:cbc", "lpfile:highs", "opb:minisat+"])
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


@at_any_speed
def test_an_optimiser_that_is_cut_off_hands_over_its_best(scale):
    options = installed("wcnf:clasp") | {"goal": "max-cover", "timeout": scale}
    result = tilesat.optimize("15x15", "X5", **options)
    assert result.best and result.best.area == result.bounds[0] > 0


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
    solver = "counter:" + str(script(tmp_path, f'echo "{printed}"')) + ",exact=on"
    with pytest.warns(UserWarning, match="DISAGREEMENT on 2x2"):
        runs = tilesat.bench(
            ["4x4", "2x2"], [solver, "dlx"], pieces="I2", question="count", timeout=60
        )
    assert [run["outcome"] for run in runs] == ["answer", "answer", "disputed", "disputed"]


def test_a_counter_is_told_which_variables_to_count(tmp_path):
    solver = f"counter:{script(tmp_path, f'head -3 $1 > {tmp_path}/seen; echo s mc 2')}"
    tilesat.count("3x3", "I2", solver=f"{solver},encoding=ladder,exact=on", presolve=False)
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


def printing(folder, kind, printed="", filed="", status=0):
    """Return the options for a program that prints one text, and files another."""
    (folder / "printed").write_text(printed)
    (folder / "filed").write_text(filed)
    body = f'cat {folder}/printed; [ -z "$2" ] || cat {folder}/filed > "$2"; exit {status}'
    return {"solver": f"{kind}:{script(folder, body)}", "presolve": False}


@pytest.mark.parametrize("printed", ["s mc 6784", "s pmc 6784", "s 6784", "# solutions\n6784"])
def test_a_count_is_not_exact_unless_someone_says_so(tmp_path, printed):
    with pytest.raises(tilesat.Declined, match="add exact=on"):
        tilesat.count("6x6", "I2", **printing(tmp_path, "counter", printed))


def test_a_program_says_whether_its_count_is_exact(tmp_path):
    options = printing(tmp_path, "counter", "s mc 6728\nc s exact arb int 6728\n")
    assert tilesat.count("6x6", "I2", **options).count == 6728
    options = printing(tmp_path, "counter", "s mc 6784\nc s approx arb int 6784\n")
    with pytest.raises(tilesat.Declined, match="gave an estimate"):
        tilesat.count("6x6", "I2", solver=options["solver"] + ",exact=on")


def test_a_search_that_gave_up_settles_nothing(tmp_path):
    def gives_up(solutions, why="TIMEOUT!", args=""):
        body = f"echo {why} >&2; echo 'Altogether {solutions} solutions, 9 nodes.' >&2"
        return {"solver": f"dlxfile:{script(tmp_path, body)}{args}", "presolve": False}

    assert tilesat.solve("6x10", "pentominoes:1", **gives_up(0)).status == "unknown"
    partial = tilesat.count("4x4", "I2", **gives_up(5))
    assert (partial.status, partial.cause, partial.at_least) == ("unknown", "budget", 5)
    assert tilesat.count("4x4", "I2", **gives_up(5, "", ",args=t5")).status == "unknown"
    assert tilesat.count("4x4", "I2", **gives_up(36, "", ",args=t50")).count == 36
    [run] = tilesat.bench("4x4", gives_up(0)["solver"], pieces="I2", timeout=600)
    assert run["outcome"] == "budget"


#: One domino on the 2x2 board, where two is best.
HIGHS = "Model status\nOptimal\n\n# Primal solution values\nFeasible\nx1 1\nx2 0\n"


@pytest.mark.parametrize(
    ("printed", "filed", "bounds"),
    [
        ("  Dual bound        -4\n", HIGHS, (2, 4)),
        ("", HIGHS, (2, None)),
        ("", "Optimal (within gap tolerance) - objective value -2\n 1 x1 1 0\n", (2, None)),
        ("", "Stopped on time - objective value -2\n 1 x1 1 0\n", (2, None)),
        ("", "Status:     INTEGER NON-OPTIMAL\n 2 x1 * 1 0 1\n", (2, None)),
        (
            "",
            "Stopped on time (no integer solution - continuous used) - objective value -4\n",
            (None, None),
        ),
        (
            "seconds was changed from 1e+100 to 0.1\n",
            "Integer infeasible - objective value 0\n",
            (None, None),
        ),
    ],
)
def test_a_mip_solver_that_stops_short_has_no_optimum(tmp_path, printed, filed, bounds):
    options = printing(tmp_path, "lpfile", printed, filed)
    result = tilesat.optimize("2x2", "I2", goal="max-cover", **options)
    assert (result.status, result.bounds) == ("unknown", bounds)


def test_what_a_mip_solver_has_proved_is_believed(tmp_path):
    options = printing(tmp_path, "lpfile", "  Dual bound        -2.4\n", HIGHS)
    assert tilesat.optimize("1x3", "I2", goal="max-cover", **options).value == 2
    options = printing(tmp_path, "lpfile", "", "Integer infeasible - objective value 0\n")
    assert tilesat.solve("3x3", "L3", **options).status == "untileable"
    limited = options["solver"] + ",args=%input %output sec 1"
    assert tilesat.solve("3x3", "L3", solver=limited, presolve=False).status == "unknown"


def test_highs_is_told_to_close_its_gap(tmp_path):
    body = f'cat "$5" > {tmp_path}/seen; printf "Model status\\nInfeasible\\n" > "$3"'
    program = script(tmp_path, body).rename(tmp_path / "highs")
    assert (
        tilesat.solve("3x3", "L3", solver=f"lpfile:{program}", presolve=False).status
        == "untileable"
    )
    gap, log_file = (tmp_path / "seen").read_text().splitlines()
    assert gap == "mip_rel_gap = 0"
    assert log_file.startswith("log_file = /") and log_file.endswith("options.log")


@pytest.mark.parametrize("kind", ["dimacs", "opb", "wcnf", "counter", "dlxfile", "lpfile"])
@pytest.mark.parametrize(("args", "different"), [("", 3), (",args=%seed", 1)])
def test_a_program_that_is_given_no_seed_gets_shuffled_files(tmp_path, kind, args, different):
    solver = f"{kind}:{script(tmp_path, f'cksum >> {tmp_path}/seen')}{args}"
    question = "count" if kind == "counter" else "solve"
    tilesat.bench("4x4", solver, pieces="I2", question=question, seeds=3, timeout=600)
    seen = (tmp_path / "seen").read_text().splitlines()
    assert (len(seen), len(set(seen))) == (3, different)


@pytest.mark.parametrize("strategy", [*OPTIMISERS, "lpfile:cbc", "lpfile:highs"])
def test_the_answer_to_a_shuffled_file_is_read_back(strategy):
    options = installed(f"{strategy},seed=5")
    for goal, pieces in ("max-cover", "T4"), ("min-maximal", "I3"):
        expected = tilesat.optimize("4x5", pieces, goal=goal, solver="profile").value
        assert tilesat.optimize("4x5", pieces, goal=goal, **options).value == expected


def test_a_budget_that_cannot_be_kept_is_refused(tmp_path):
    solver, log = f"dimacs:{script(tmp_path, 'true')}", tmp_path / "runs.jsonl"
    with pytest.raises(tilesat.InputError, match=r"cannot be held to --conflicts.*%conflicts"):
        tilesat.bench("4x4", ["sat", solver], timeout=60, conflicts=10, output=log)
    with pytest.raises(tilesat.InputError, match=r"dlx counts no conflicts.*--timeout"):
        tilesat.bench("4x4", ["sat", "dlx"], conflicts=10, output=log)
    assert not log.exists()


@pytest.mark.parametrize("printed", ["s mc 6784", "c s approx arb int 6784"])
@pytest.mark.parametrize(
    ("settings", "error"), [("", 0.8), (",epsilon=0.5", 0.5), (",args=--epsilon=0.25", 0.25)]
)
def test_an_approximate_counter_gives_an_estimate(tmp_path, printed, settings, error):
    solver = "counter:" + str(script(tmp_path, f"echo {printed}")) + settings
    result = tilesat.estimate("6x6", "I2", solver=solver)
    assert (10**result.log10, result.error) == pytest.approx((6784, error))
    assert tilesat.crosscheck("6x6", "I2", solvers=[solver, "dlx"], timeout=600).status == "agree"
    assert (
        tilesat.crosscheck("6x4", "I2", solvers=[solver, "dlx"], timeout=600).status == "disagree"
    )


def test_approxmc_is_asked_for_the_error_and_the_confidence(tmp_path):
    body = '[ "$1 $2 $3 $4" = "--epsilon 0.3 --delta 0.05" ] && echo s mc 6784'
    program = Path(script(tmp_path, body)).rename(tmp_path / "approxmc")
    result = tilesat.estimate("6x6", "I2", solver=f"counter:{program}", error=0.3)
    assert result.error == pytest.approx(0.3)
