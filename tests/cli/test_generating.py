import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import tilesat
from tilesat.cli.app import app
from tilesat.generators import read_manifest


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, stdin=None, status=0):
    result = CliRunner().invoke(app, line, stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def test_generate_prints_the_instance_that_python_makes():
    printed = run("generate planted --size 15 --seed 2 --density 0.1 --bars 2,3")
    assert tilesat.load(printed) == tilesat.generate("planted", 15, 2, density=0.1, bars=(2, 3))


@pytest.mark.parametrize(
    "line",
    [
        "--moves 1 --bars 2,3 perturbed --size 15",
        "--bars=2,3 --size 15 perturbed --moves=1",
        "perturbed --bars '2, 3' --size 15 --moves 1",
    ],
)
def test_parameters_may_stand_before_or_after_the_family(line):
    expected = tilesat.generate("perturbed", 15, moves=1, bars=(2, 3))
    assert tilesat.load(run(f"generate {line}")) == expected


@pytest.mark.parametrize("command", ["generate", "curate"])
def test_the_help_names_the_parameters_of_the_built_in_families(command):
    text = run(f"{command} --help")
    assert all(word in text for word in ("--density", "--moves", "--bars", "ACROSS,DOWN"))


def test_ranges_fill_a_folder_and_add_to_its_manifest():
    run("generate planted --size 9-15:6 --seed 1,2 --tiling -o set")
    run("generate mutilated --size 12 --seed 1-3 -o set")
    run("generate spaced --size 12 -o set")
    entries = read_manifest("set")
    assert [(entry.name, entry.status) for entry in entries] == [
        *((f"planted-{size}-{seed}", "tileable") for size in (9, 15) for seed in (1, 2)),
        ("mutilated-12", "untileable"),
        ("spaced-12-0", "open"),
    ]
    assert all(tilesat.load(entry).digest == entry.digest for entry in entries)
    assert "valid" in run("verify set/planted-15-2.json set/planted-15-2.tiling.json")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("planted --size 9-12", "-o FOLDER"),
        ("planted --size 12-9 -o set", "such as 42"),
        ("planted --size 9 --seed 0-100000 -o set", "range has more than 100,000"),
        ("planted --size 9 --seed 0-99999999999999999999 -o set", "more than 100,000"),
        ("planted --size 9 --bars x", "bars must be a whole number"),
        ("planted --size 9 --bars 2,3,4", "one length, or two"),
        ("planted --size 9 --density 0.1,1 -o set", "share of holes"),
        ("planted --size 9 --density", "--NAME VALUE"),
        ("planted spaced --size 9", "--NAME VALUE"),
        ("--size 9 --bars 3", "Missing argument 'FAMILY'"),
        ("planted --size 9 -o a.svg", "tilesat show"),
        ("spaced --size 12-15 -o set", "at size 13"),
        ("spaced --size 12 --tiling -o a.json", "no planted tiling"),
    ],
)
def test_a_refusal_leaves_no_files(line, reason):
    assert reason in run(f"generate {line}", status=2)
    assert not list(Path().iterdir())


def test_families_lists_what_generate_takes():
    listed = {family["name"]: family for family in json.loads(run("families --json"))["families"]}
    assert listed["planted"]["parameters"] == {"density": 0.05, "bars": [3, 3]}
    text = run("families")
    assert all(name in text for name in listed)


def test_reduce_solve_and_decode_find_the_model():
    run("reduce - -o region.json", "p cnf 3 3\n3 0\n-3 -1 0\n1 2 0\n")
    answer = run("solve region.json --solver sat --json")
    assert run("decode region.json -", answer) == "s SATISFIABLE\nv -1 2 3 0\n"
    assert "untileable" in run("decode region.json -", '{"status": "untileable"}', status=2)


def test_export_and_read_model_make_an_answer_that_verifies():
    assert "p cnf 4 8\n" in run("export 2x2 --pieces I2 --to dimacs")
    answer = run("read-model 2x2 - --pieces I2 --json", "SAT\n1 2 -3 -4 0\n")
    assert json.loads(run("verify 2x2 - --pieces I2 --json", answer))["status"] == "valid"
    assert "more than once" in run("read-model 2x2 - --pieces I2", "1 3 0", status=1)


def test_suite_copies_a_collection_with_its_manifest():
    run("suite copy --classics")
    shipped = tilesat.generators.suite("classics")[0].path.parent
    assert all(p.read_bytes() == Path("copy", p.name).read_bytes() for p in shipped.iterdir())
    assert "planted-42-1" in run("suite")
