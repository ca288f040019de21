"""No command loses a file: not its input, not an edited instance, and not what `label` found."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import tilesat
from tilesat.cli.app import app
from tilesat.files import write_file
from tilesat.generators import Entry, read_manifest, write_manifest
from tilesat.generators.family import REGISTRY
from tilesat.generators.manifest import update_manifest

PLUG_IN = """
import pathlib, tilesat
class Watchful(tilesat.Family):
    name = "watchful"
    def build(self, size, chance):
        written = len(list(pathlib.Path("set").glob("watchful-*.json")))
        if written == 3:
            raise KeyboardInterrupt
        return tilesat.Instance(tilesat.Board((size, written + 1)), "I1")
"""


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(REGISTRY, "added", {})
    tilesat.save(tilesat.load("3x3", "I2"), "b.json")
    for name in "b.txt", "b.svg", "hook.txt":
        Path(name).write_text("##\n##\n")
    Path("f.cnf").write_text("p cnf 1 1\n1 0\n")
    Path("plug.py").write_text(PLUG_IN)
    Path("link.json").symlink_to("b.json")


def run(line, status=0):
    done = CliRunner().invoke(app, line, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "solve b.json --answer b.json",
        "solve b.json --answer ./link.json",
        "solve b.json --proof b.json",
        "solve b.svg -o b.svg",
        "solve 4x4 -p hook.txt --answer hook.txt",
        "export b.json -o b.json",
        "export 2x2 --plugin plug.py -o plug.py",
        "--plugin plug.py generate watchful --size 2 -o plug.py",
        "reduce f.cnf -o f.cnf",
        "series b.txt -p I2 --b-file b.txt",
        "show b.svg -o b.svg",
    ],
)
def test_no_command_replaces_its_input(line):
    before = contents()
    done = run(line, status=2)
    assert "the output would replace it" in done.stderr and not done.stdout
    assert contents() == before


def test_nor_its_standard_input():
    with Path("b.json").open() as board:
        command = [sys.executable, "-m", "tilesat", "export", "-", "-o", "b.json"]
        assert subprocess.run(command, stdin=board).returncode == 2
    assert tilesat.load("b.json") == tilesat.load("3x3", "I2")


def test_nor_does_a_function_that_reads_and_writes():
    tilesat.bench("2x3", "dlx", timeout=60, output="runs.csv")
    before = contents()
    with pytest.raises(tilesat.InputError, match="would replace it"):
        tilesat.export("b.json", path="b.json")
    with pytest.raises(tilesat.InputError, match="would replace it"):
        tilesat.report("runs.csv", "runs.csv")
    assert contents() == before
    tilesat.save(tilesat.load("b.json", "L3"), "b.json")  # Two calls may well be meant so.


def test_two_outputs_do_not_share_a_file():
    assert "two outputs" in run("solve b.json --answer x --proof ./x", status=2).stderr


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode(mode):
    Path("b.txt").chmod(mode)
    write_file("b.txt", "new")
    assert (stat.S_IMODE(Path("b.txt").stat().st_mode), Path("b.txt").read_text()) == (mode, "new")


def test_a_file_that_may_not_be_written_is_not_replaced(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write any file.
    with pytest.raises(tilesat.InputError, match=r"cannot write b\.txt: Permission denied"):
        write_file("b.txt", "new")


def test_a_name_of_the_greatest_length_can_be_written():
    write_file("a" * 255, "new")
    assert Path("a" * 255).read_text() == "new"


def test_suite_keeps_what_label_recorded():
    run("suite set --classics")
    small = [entry for entry in read_manifest("set") if entry.name == "dominoes-8x8"]
    write_manifest("set", small)
    for path in Path("set").glob("*.json"):
        if path.name not in ("manifest.json", "dominoes-8x8.json"):
            path.unlink()
    [labelled] = tilesat.label("set", timeout=600, every=True)
    run("suite set --classics")
    assert labelled.has_evidence and labelled in read_manifest("set")
    assert len(read_manifest("set")) == len(tilesat.generators.suite("classics"))


@pytest.mark.parametrize(
    "line",
    [
        "suite set --classics",
        "generate planted --size 9 --seed 1-3 -o set",
        "curate planted --size 9 --count 2 --conflicts 0-999 --answer tileable -o set",
    ],
)
def test_an_edited_instance_is_kept(line):
    run(line)
    edited, annotated, *_ = (entry.path for entry in read_manifest("set"))
    tilesat.save(tilesat.load("2x3"), edited)
    tilesat.save(replace(tilesat.load(annotated), meta={"remark": "mine"}), annotated)
    before = contents("set")
    message = run(line, status=2).stderr
    assert edited.name in message and annotated.name not in message
    assert contents("set") == before
    edited.unlink()
    run(line)
    assert all(tilesat.load(entry).digest == entry.digest for entry in read_manifest("set"))


def test_a_range_is_written_as_it_is_made():
    run("generate watchful --size 2 --seed 1-9 -o set --plugin plug.py", status=130)
    assert [tilesat.load(entry).board.size for entry in read_manifest("set")] == [
        (2, 1), (2, 2), (2, 3)
    ]  # fmt: skip


def test_commands_that_fill_one_folder_lose_none_of_each_other_s_entries():
    entries = [Entry(f"{n}.json", "digest", "", "open") for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda entry: update_manifest(".", [entry]), entries))
    assert len(read_manifest(".")) == 40


def test_like_names_do_not_share_their_evidence():
    Path("set").mkdir()
    Path("set/a.txt").write_text("###\n")
    tilesat.save(tilesat.load("2x2"), "set/a.txt.json")
    entries = tilesat.label("set", timeout=600)
    assert all(tilesat.verify(entry, entry.evidence) for entry in entries)

    # A manifest that names one file for both is mended.
    write_manifest("set", [replace(entry, evidence=entries[0].evidence) for entry in entries])
    entries[0].evidence.write_bytes(entries[1].evidence.read_bytes())
    assert tilesat.label("set", timeout=600) == entries
    assert all(tilesat.verify(entry, entry.evidence) for entry in entries)


def test_like_names_do_not_share_a_proof(monkeypatch):
    monkeypatch.setattr("tilesat.formats.answers._LARGE_PROOF", 0)
    boards = {"a": "3x3", "a.json": "5x5"}
    for name, board in boards.items():
        tilesat.save_answer(tilesat.prove(board, "I2"), name)
    assert all(tilesat.verify(board, name, "I2") for name, board in boards.items())
