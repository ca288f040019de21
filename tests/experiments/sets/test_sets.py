"""`label` and `curate`."""

import json

import pytest
from command_line import run

import tilesat
from tilesat.experiments import read_runs
from tilesat.generators import Entry, read_manifest, write_manifest

CURATE = "curate spaced --size 18,21 --density 0.03,0.04 --count 4 --conflicts 20-3000"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".jsonl"}


def assert_evidence(entries):
    for entry in entries:
        assert json.loads(entry.evidence.read_text())["status"] == entry.status
        assert entry.evidence.parent == entry.path.parent and tilesat.verify(entry, entry.evidence)


def test_label_settles_what_is_open_and_does_nothing_twice(tmp_path):
    run("generate spaced --size 18 --seed 1-3 --density 0.02,0.05 -o set")
    run("generate planted --size 12 -o set")
    (tmp_path / "set" / "mine.txt").write_text("###\n##.\n")
    (tmp_path / "set" / "copy.txt").write_text("###\n##.\n")
    run("label set --timeout 60 --jobs 2")
    entries = [entry for entry in read_manifest("set") if entry.family != "planted"]
    assert len(entries) == 8 and {entry.status for entry in entries} == {"tileable", "untileable"}
    assert_evidence(entries)
    before = contents(tmp_path / "set")
    assert json.loads(run("label set --timeout 60 --json").stdout)["status"] == "complete"
    assert contents(tmp_path / "set") == before and len(read_runs("set/label.jsonl")) == 7
    entries[0].evidence.unlink()
    assert_evidence(tilesat.label("set", timeout=60, every=True))
    runs = tilesat.bench("set", "sat", timeout=60)
    assert len(runs) == 8 and all(each["status"] == each["expected_status"] for each in runs)


def test_label_leaves_open_what_it_cannot_settle(tmp_path):
    hard = tilesat.generate("spaced", 90, 1)
    tilesat.save(tilesat.Instance(hard.board, hard.pieces), tmp_path / "hard.json")
    for timeout, lines in (0.1, 1), (0.1, 1), (0.2, 2):
        assert "1 open" in run(f"label . --timeout {timeout}", 3).stdout
        assert len(read_runs("label.jsonl")) == lines


def test_label_corrects_a_manifest(tmp_path):
    for name in "ab":
        tilesat.save(instance := tilesat.load("4x4"), tmp_path / f"{name}.json")
    lies = [("a.json", instance.digest), ("b.json", "edited")]
    write_manifest(".", [Entry(*lie, "", "tileable") for lie in lies])
    with pytest.warns(UserWarning, match="although its manifest said|labelled anew") as notes:
        entries = tilesat.label(".", timeout=60, every=True)
    assert len(notes) == 2 and [entry.status for entry in entries] == ["untileable"] * 2


def test_curate_meets_the_band_and_gives_the_same_set_however_it_is_run(tmp_path, scheduler):
    run(f"{CURATE} -o one")
    entries = read_manifest("one")
    assert sorted(entry.status for entry in entries) == ["tileable"] * 2 + ["untileable"] * 2
    assert_evidence(entries)
    for entry in entries:
        again = tilesat.solve(entry, solver="sat", presolve=False).stats["conflicts"]
        assert 20 <= entry.conflicts == again <= 3000
    logs = {path: path.read_bytes() for path in (tmp_path / "one").glob("*.jsonl")}
    run(f"{CURATE} -o one")
    assert {path: path.read_bytes() for path in logs} == logs
    run(f"{CURATE} -o two --tries 2", 3)
    run(f"{CURATE} -o two --jobs 2")
    run(f"{CURATE} -o three --tries 24 --scheduler {scheduler}")
    assert contents(tmp_path / "one") == contents(tmp_path / "two") == contents(tmp_path / "three")


def test_a_band_that_cannot_be_met_ends_with_what_was_found_and_why():
    done = run("curate spaced --size 12 --count 2 --conflicts 100000-200000 --tries 9 -o a", 3)
    assert "lacks 1 tileable and 1 untileable. Of 9 tried, 9 were too easy" in done.stderr
    found = tilesat.curate("planted", 12, 4, (0, 1000), "b")
    assert len(found.entries) == 2 and "Every member of planted is tileable" in found.shortfall
    assert not tilesat.curate("planted", 12, 4, (0, 1000), "b", answer="tileable").shortfall


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label nowhere --timeout 1", "no folder nowhere"),
        ("label . --timeout 1", "holds no .json"),
        (f"{CURATE} -o a --solver auto", "depend on timing"),
        (f"{CURATE} -o a --solver sat:seed={{1,2}}", "one strategy"),
        (f"{CURATE} -o a --conflicts 9-3", "a least and a greatest"),
        (f"{CURATE} -o a --conflicts 100", "a band such as"),
        (f"{CURATE} -o a --count 0", "at least 1"),
        (f"{CURATE} -o a --jobs 0", "at least 1"),
        (f"{CURATE} -o a --size 20", "multiple of 3"),
        (f"{CURATE} -o a --heat 2", "no parameter heat"),
    ],
)
def test_bad_requests_write_nothing(tmp_path, line, message):
    assert message in run(line, 2).stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("--density 0.1-0.3:0.1", ["density0.1", "density0.2", "density0.3"]),
        ("--density .1,1e-1,0.25", ["density0.1", "density0.25"]),
        ("--bars 4-5 --bars 2,3", ["bars4", "bars5", "bars2,3"]),
    ],
)
def test_parameters_take_lists_and_ranges(flags, names):
    run(f"generate uniform --size 12 {flags} -o set")
    assert [entry.name for entry in read_manifest("set")] == [f"uniform-12-0-{n}" for n in names]
    assert "needs a step" in run("generate uniform --size 12 --density 0.1-0.3 -o set", 2).stderr
