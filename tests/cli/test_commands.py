import json
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete
from command_line import run
from stunts import at_any_speed

import tilesat
from tilesat.cli.app import app
from tilesat.cli.output import status_of
from tilesat.cli.progress import Progress
from tilesat.runtime.run import COMPILING
from tilesat.solvers import registry

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def answer(line, status=0, stdin=None):
    return json.loads(run(line + " --json", status, stdin).stdout)


def test_text_says_what_was_read_then_draws_then_answers():
    lines = run("solve - --pieces I2:1,I3/fixed --solver sat", stdin="###\n##.\n").stdout
    assert lines.splitlines()[:-1] == [
        "board: 2x3, 5 cells, 1 hole",
        "pieces: I2 (exactly 1); I3 (any number, fixed)",
        "",
        "┌───────────┐",
        "│     I3    │",
        "├───────┬───┘",
        "│ I2    │",
        "└───────┘",
        "",
        "tileable: 2 pieces, all different",
    ]


def test_notes_stay_off_the_json():
    result = run("count - -p I2 --solver sat --json", stdin="Ring\n###\n#.#\n###")
    assert json.loads(result.stdout).keys() == {"status", "count", "solver", "seconds"}
    assert json.loads(result.stdout)["count"] == "2"
    assert result.stderr.startswith("note: standard input: skipped line 1 as a title")


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        ("4x4 -p I2", "36"),
        ("4x4 -p I2 --mod 10", "6"),
        ("4x4 -p I2 --distinct all", "9"),
        ("1x4 -p I2 --wrap 1", "2"),
        ("1x4 -p I2:1 --gaps", "3"),
        ("1x4 -p I2 --maximal", "2"),
        ("1x4 -p I1 -p I2 --encoding ladder --no-presolve --timeout 60 --memory 4", "5"),
    ],
)
def test_flags_reach_the_question(flags, count):
    assert answer(f"count {flags} --solver sat")["count"] == count


def test_pieces_placed_beforehand_stay():
    assert answer("count - -p I2 --placed --solver sat", stdin="A###\nA###")["count"] == "3"


def test_solve_verify_and_show():
    solved = answer("solve 2x3 -p I2 --solver sat")
    Path("good.json").write_text(json.dumps(solved))
    assert answer("verify 2x3 good.json -p I2")["status"] == "valid"
    assert "┌" in run("show 2x3 good.json -p I2 -o good.svg").stdout
    assert Path("good.svg").read_text().startswith("<svg")
    solved["tiling"].pop()
    assert "not covered" in run("verify 2x3 - -p I2", 1, json.dumps(solved)).stdout


def test_show_turns_a_picture_into_an_instance_file():
    assert tilesat.load(answer("show - -p L3:1", stdin="#.\n##")) == tilesat.load("#.\n##", "L3:1")


def test_a_proof_is_about_the_exported_formula():
    from dratify import check_proof, parse_dimacs

    Path("b.txt").write_text(".###\n####\n####\n###.")
    run("solve b.txt -p I2 --proof b.drat")
    formula = parse_dimacs(run("export b.txt -p I2 --to dimacs --encoding pairwise").stdout)
    assert check_proof(formula, Path("b.drat").read_text()).ok
    assert "not written" in run("solve 2x2 -p I2 --solver sat --proof none.drat").stderr


@at_any_speed
def test_a_proof_that_runs_out_of_time_leaves_no_file(scale):
    done = run(f"solve 10x10x10 -p I4 --timeout {scale} --proof none.drat", 3)
    assert "untileable" in done.stdout and "time limit" in done.stderr
    assert not Path("none.drat").exists()


def test_a_core_is_printed_drawn_and_saved():
    text = run("solve 1x3 -p I2 --core --certify --answer a.json -o core.svg").stdout
    assert "The core of 2 cells" in text and "core of 2 cells" in Path("core.svg").read_text()
    assert json.loads(Path("a.json").read_text())["core"] == [[0, 0], [0, 2]]
    assert run("verify 1x3 -p I2 a.json").stdout.count("valid: ") == 1
    assert "cannot write" in run("solve 3x3 --answer nowhere/a.json", 2).stderr


def test_the_proof_that_is_asked_for_is_about_the_named_solver_s_formula():
    tilesat.save(tilesat.generate("spaced", 24, 2, density=0.04), "b.json")
    assert "formulation" not in run("solve b.json --certify --proof a.drat").stderr
    assert "--formulation height" in run("solve b.json --solver height --proof b.drat").stderr


def test_streams_print_one_object_a_line():
    listed = run("list 2x4 -p I2 --solver sat --json -o sheet.png").stdout.splitlines()
    assert len(set(listed)) == 5
    assert all(tilesat.verify("2x4", json.loads(line), "I2") for line in listed)
    assert Path("sheet.png").read_bytes().startswith(b"\x89PNG")
    assert run("list 2x4 -p I2 --solver sat --limit 2").stdout.endswith("2 tilings\n")
    assert "no tiling" in run("list 3x3 -p I2 --solver sat").stderr
    samples = [run("sample 4x4 -p I2 -n 3 --seed 1 --json").stdout for _ in range(2)]
    assert samples[0] == samples[1] and samples[0].count('{"tiling"') == 3


def test_optimize_and_explain():
    assert answer("optimize 3x3 -p I2 --goal max-cover --solver cpsat")["value"] == 8
    assert "peak_memory" in run("count 2x2 -p I2 --solver sat --explain").stdout
    assert "plan" in answer("count 2x2 -p I2 --solver sat --explain")


def test_crosscheck_needs_two_answers():
    both = answer("crosscheck 2x4 -p I2 --solver sat --solver sat:glucose4")
    assert (both["status"], list(both["counts"].values())) == ("agree", ["5", "5"])
    assert "needs two" in run("crosscheck 2x4 -p I2 --solver sat", 2).stdout


@pytest.mark.parametrize(
    ("result", "status"),
    [
        (tilesat.Untileable("No."), 0),
        (tilesat.Unknown("memory"), 3),
        (tilesat.Crosscheck({"a": 1, "b": 2}, {}, {}, {}), 1),
        (tilesat.Crosscheck({"a": 1}, {}, {"b": "time"}, {}), 3),
        (tilesat.Crosscheck({"a": 1}, {"b": "no"}, {}, {}), 2),
    ],
)
def test_exit_statuses(result, status):
    assert status_of(result) == status


def test_a_cut_off_run_has_no_count():
    flags = "12x12 -p I2 --solver sat --no-presolve --timeout 0.2"
    cut = answer(f"count {flags}", 3)
    assert cut["status"] == "unknown" and "count" not in cut
    assert "time limit" in run(f"list {flags} --json", 3).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve absent.txt", "cannot read absent.txt"),
        ("solve 6x", "size such as 6x10"),
        ("solve 3x3 -p L", "L3, L4, L5"),
        ("solve 3x3 --solver magic", "no solver 'magic'"),
        ("solve 3x3 --timeout -1", "above zero"),
        ("solve 3x3 --wrap x", "list of axes"),
        ("solve 3x3 -o out.jpg", ".svg or .png"),
        ("solve 3x3 -o absent/out.svg", "no folder"),
        ("solve 100000x100000 --gaps", "TILESAT_MAX_CELLS"),
        ("sample 3x3 --solver sat --no-presolve", "sample"),
        ("solvers magic", "no solver 'magic'"),
    ],
)
def test_bad_input_is_status_2_with_the_cause(line, cause):
    result = run(f"{line} --json", 2)
    assert cause in result.stderr
    assert not result.stdout


def test_the_hint_at_an_inverted_picture():
    picture = "...\n.#.\n..."
    assert "--cell-chars" in run("solve - -p I2 --solver sat", stdin=picture).stderr
    assert "hint" not in run("solve - -p I2 --solver sat --cell-chars #", stdin=picture).stderr


def test_catalogues():
    assert [solver["name"] for solver in answer("solvers")["solvers"]] == registry.names()
    assert "backend=" in run("solvers sat").stdout
    assert sum(piece["orientations"] for piece in answer("pieces pentominoes")["pieces"]) == 63
    assert "soma-V" in run("pieces").stdout
    assert "W5" in run("pieces w").stdout


def test_a_table_wraps_on_a_narrow_screen_and_loses_no_word(monkeypatch):
    piped = run("families").stdout
    monkeypatch.setenv("COLUMNS", "60")
    wrapped = run("families").stdout
    assert max(map(len, wrapped.splitlines())) <= 60 < max(map(len, piped.splitlines()))
    assert wrapped.split() == piped.split()


def test_compiling_is_said_once_even_to_a_pipe(capsys):
    with Progress() as progress:
        for text in (COMPILING, "searching", COMPILING):
            progress(text, None)
    assert capsys.readouterr().err == COMPILING + "\n"


@pytest.mark.parametrize(
    ("words", "typed", "offered"),
    [
        ([], "cro", ["crosscheck"]),
        (["solve", "3x3", "--solver"], "cp", ["cpsat"]),
        (["count", "3x3", "--pieces"], "I3,pen", ["I3,pentominoes", "I3,pentacubes"]),
    ],
)
def test_shell_completion(words, typed, offered):
    found = ShellComplete(app, {}, "tilesat", "_TILESAT_COMPLETE").get_completions(words, typed)
    assert [item.value for item in found] == offered


def test_the_manual_names_every_command_and_flag():
    manual = (Path(__file__).parents[2] / "docs/reference/commands.md").read_text()
    for name, command in app.commands.items():
        assert f"`{name}" in manual
        for option in command.params:
            if isinstance(option, click.Option):
                assert f"`{max(option.opts, key=len)}" in manual, name
