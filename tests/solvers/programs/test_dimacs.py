import os
import shutil
import subprocess
import sys

import pytest
import reference
from stunts import at_any_speed, eventually, gone

import tilesat

PUZZLES = [
    ("3x4", "I3"),
    ("3x3", "L3"),
    ("4x4", "T4:2,L4:1-2,I2:0-2"),
    ("3x3", "I3:2"),
    ("1x2", "I3"),
    ("1x3", "I3"),
    ("0x0", "I2"),
]


def solve(strategy, board="2x2", pieces="I2", **options):
    return tilesat.solve(board, pieces, solver=strategy, presolve=False, **options)


def script(folder, body):
    path = folder / "solver"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return f"dimacs:{path}"


@pytest.mark.parametrize("program", ["cadical", "minisat", "glucose", "clasp"])
def test_real_programs_agree_with_brute_force(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    for board, pieces in PUZZLES:
        result = solve(f"dimacs:{program},encoding=ladder", board, pieces)
        if tilings := reference.packings(tilesat.load(board, pieces)):
            assert reference.as_set(result.tiling) in tilings
        else:
            assert result.status == "untileable"
    assert solve(f"dimacs:{program},seed=3", "6x6", "I3").status == "tileable"
    stats = solve(f"dimacs:{program}", "7x7", "I2").stats
    assert program == "clasp" or stats["conflicts"] > 0  # clasp prints none unasked.


def test_arguments_seed_and_result_file(tmp_path):
    body = f'echo "$1|$2" > {tmp_path}/seen; head -1 "$3" >> {tmp_path}/seen; echo UNSAT > "$4"'
    strategy = script(tmp_path, body) + ",args=--seed=%seed 'a b',seed=7,result_file=on"
    assert solve(strategy).status == "untileable"
    assert (tmp_path / "seen").read_text() == "--seed=7|a b\np cnf 4 8\n"


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("echo no such option >&2; exit 1", tilesat.SolverError, "status 1 .*no such option"),
        ("echo s UNKNOWN", tilesat.SolverError, "without a clear answer"),
        ("echo s UNSATISFIABLE; exit 10", tilesat.SolverError, "status 10"),
        ("echo s UNSATISFIABLE; kill -9 $$", tilesat.SolverError, "signal 9"),
        ("echo SATISFIABLE; exit 10", tilesat.SolverError, "result_file=on"),
        ("echo s SATISFIABLE; echo v one", tilesat.SolverError, "not a literal"),
        ("echo s SATISFIABLE; echo v 1 2 3 4 0", tilesat.WrongAnswer, "more than once"),
    ],
)
def test_a_failing_program_is_never_taken_at_its_word(tmp_path, body, error, message):
    with pytest.raises(error, match=message):
        solve(script(tmp_path, body))


def test_refusals(tmp_path):
    with pytest.raises(tilesat.Declined, match="no program"):
        solve(f"dimacs:{tmp_path}/absent")
    with pytest.raises(tilesat.Declined, match="name of a program"):
        solve("dimacs")
    with pytest.raises(tilesat.InputError, match="args"):
        solve("dimacs:cadical,args='open")


@pytest.mark.parametrize("killed", [False, True])
@at_any_speed
def test_neither_process_nor_file_is_left(tmp_path, killed, scale):
    (temporary := tmp_path / f"tmp-{scale}").mkdir()
    ids = tmp_path / f"ids-{scale}"
    strategy = script(tmp_path, f"sleep 600 & echo $$ $! > {ids}; wait") + ",presolve=off"
    call = f"tilesat.solve('3x3', solver={strategy!r}, timeout={600 if killed else scale})"
    command = [sys.executable, "-c", f"import tilesat; {call}"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(temporary)}) as caller:
        eventually(lambda: (ids.exists() and ids.read_text()) or caller.poll() is not None)
        assert ids.exists()
        pids = list(map(int, ids.read_text().split()))
        if killed:
            caller.kill()
    eventually(lambda: gone(*pids), 20)
    assert not list(temporary.iterdir())


def test_glucose_prints_its_verdict_and_files_only_the_literals(tmp_path):
    script(tmp_path, 'echo s SATISFIABLE; echo SAT; echo 1 2 -3 -4 0 > "$2"; exit 10')
    program = (tmp_path / "solver").rename(tmp_path / "glucose")
    assert len(solve(f"dimacs:{program}").tiling) == 2
