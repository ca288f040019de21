import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import tilesat
from tilesat import InputError
from tilesat.cli.app import app

PLUGIN = """
import tilesat

EXTRA = 0

class Padded(tilesat.Cover):
    name = "padded"
    summary = "cover, and a free variable"

    def build(self, placements, cnf):
        super().build(placements, cnf)
        cnf.add([cnf.new_variable(), cnf.new_variable()])

class Guess(tilesat.Solver):
    name = "guess"

    def count(self, instance, question, run):
        return 36 + EXTRA

class Strips(tilesat.Family):
    name = "strips"
    answer = "tileable"
    defaults = {"rows": tilesat.Setting(2, "the height", least=1)}

    def build(self, size, chance, rows):
        return tilesat.Instance(tilesat.Board((rows, 2 * size)), "I2")
"""


@pytest.fixture(autouse=True)
def plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for base in tilesat.Solver, tilesat.Formulation, tilesat.Family:
        monkeypatch.setattr(base._registry, "added", {})
    Path("my.py").write_text(PLUGIN)


def run(line, status=0):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("formulations --plugin my.py", "cover, and a free variable"),
        ("--plugin my.py solvers guess", "guess"),
        ("families --plugin my.py", "--rows 2"),
        ("export 2x3 -p I2 --formulation padded --plugin my.py", "p cnf 9 17"),
        ("count 4x4 -p I2 --solver sat:formulation=padded,seed=2 --plugin my.py", "36 tilings"),
        ("count 4x4 -p I2 --solver sat:formulation=padded --distinct all --plugin my.py", "9 dis"),
    ],
)
def test_every_command_knows_a_files_plug_ins(line, printed):
    assert printed in run(line)


def test_a_family_declares_its_parameters_and_its_answer():
    run("generate strips --size 3 --rows 4 -o a.json --plugin my.py")
    instance = tilesat.load("a.json")
    assert (instance.board.size, instance.name) == ((4, 6), "strips-3-0-rows4")
    [record] = tilesat.bench("a.json", "sat", timeout=60)
    assert (record["expected_status"], record["family"]) == ("tileable", "strips")
    assert "rows must be at least 1, not 0" in run("generate strips --size 3 --rows=0", 2)
    assert "no parameter bars; it takes rows" in run("generate strips --size 3 --bars 3", 2)
    assert "no parameter colour" in run("generate planted --size 9 --colour 3", 2)


def test_dask_workers_need_no_file(scheduler):
    tilesat.load_plugin("my.py")
    Path("my.py").unlink()
    runs = tilesat.bench(
        "4x4",
        ["guess", "sat:formulation=padded"],
        pieces="I2",
        question="count",
        timeout=60,
        scheduler=scheduler,
    )
    assert [run["count"] for run in runs] == ["36", "36"]


def test_a_log_notices_changed_code():
    line = "bench 4x4 -p I2 --question count --timeout 60 -o runs.jsonl --plugin my.py"
    line += " --solver guess --solver sat --solver sat:formulation=padded"
    Path("my.py").write_text(PLUGIN.replace("EXTRA = 0", "EXTRA = 1"))
    run(line, status=1)
    run(line, status=1)
    assert len(tilesat.experiments.read_runs("runs.jsonl")) == 3
    Path("my.py").write_text(PLUGIN)
    assert "runs of guess by other code" in run(line)
    again = [record["solver"] for record in tilesat.experiments.read_runs("runs.jsonl")[3:]]
    assert again == ["guess", "sat:formulation=padded"]
    assert "the code of guess has changed" in run("report runs.jsonl")


def test_entry_points_do_the_same():
    Path("my-1.dist-info").mkdir()
    Path("my-1.dist-info/METADATA").write_text("Name: my\nVersion: 1\n")
    Path("my-1.dist-info/entry_points.txt").write_text(
        "[tilesat.formulations]\npadded = my:Padded\n[tilesat.families]\nstrips = my:Strips\n"
    )
    command = f"{sys.executable} -m tilesat"
    line = f"{command} generate strips --size 2 | {command} count - --solver sat:formulation=padded"
    printed = subprocess.run(f"{line} --json", shell=True, capture_output=True, check=True).stdout
    assert json.loads(printed)["count"] == "5"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def f(:\n", r"SyntaxError: .*my\.py, line 1"),
        ("\nimport nothing_here\n", r"ModuleNotFoundError: .*\(my\.py, line 2\)"),
        ("x = 1\n", "defines no Solver, Formulation, Family or Feature"),
        (PLUGIN.replace('"padded"', '"height"'), "height is a built-in formulation"),
        (PLUGIN.replace('"guess"', '"a:b"'), "needs a name of letters"),
        (PLUGIN + "class Again(Guess):\n    name = 'guess'\n", "the solver guess already"),
    ],
)
def test_a_file_that_does_not_load_gets_a_short_error(text, message):
    Path("my.py").write_text(text)
    with pytest.raises(InputError, match=message):
        tilesat.load_plugin("my.py")


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("[1 / 0]", "ZeroDivisionError: division by zero (my.py, line 12)"),
        ("[99]", "padded: 99 is no"),
    ],
)
def test_a_formulation_that_fails_is_one_line(clause, message):
    Path("my.py").write_text(PLUGIN.replace("[cnf.new_variable(), cnf.new_variable()]", clause))
    line = "export 2x2 -p I2 --formulation padded --plugin my.py"
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code and message in result.output and len(result.output.splitlines()) == 1


def test_what_a_plug_in_prints_stays_out_of_an_export():
    Path("my.py").write_text(PLUGIN.replace("super()", "print('hello') or super()") + "print('hi')")
    line = "export 2x2 -p I2 --formulation padded --plugin my.py"
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.stdout.startswith("c t pmc") and result.stderr == "hi\nhello\n"


def test_a_class_is_registered_without_a_file():
    @tilesat.register
    class Empty(tilesat.Formulation):
        name = "empty"

        def build(self, placements, cnf):
            pass

    with pytest.raises(tilesat.WrongAnswer, match="no tiling"):
        tilesat.count("2x2", "I2", solver="sat:formulation=empty")
