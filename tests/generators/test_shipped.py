import json
import runpy
from pathlib import Path

import pytest

import tilesat
from tilesat import InputError
from tilesat.generators import Entry, read_manifest, suite, write_manifest

ROOT = Path(__file__).parents[2]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("collection", ["suite", "classics"])
def test_the_script_rebuilds_the_files_byte_for_byte(tmp_path, collection):
    script = runpy.run_path(str(ROOT / "scripts/maintenance/build_instances.py"))
    script["write"](tmp_path, script[collection]())
    assert contents(tmp_path) == contents(ROOT / "instances" / collection)


@pytest.mark.parametrize("collection", ["suite", "classics"])
def test_each_entry_loads_to_its_digest_and_says_how_its_answer_is_known(collection):
    entries = suite(collection)
    assert [tilesat.load(entry).digest for entry in entries] == [e.digest for e in entries]
    assert all(bool(entry.known_by) == (entry.status != "open") for entry in entries)


@pytest.mark.parametrize(
    "name", ["spaced-24-1", "spaced-24-2-density0.04", "mutilated-12", "reduction-pigeons-5-4"]
)
def test_a_solver_confirms_the_easy_answers(name):
    [entry] = [entry for entry in suite() if entry.name == name]
    assert tilesat.solve(entry, solver="sat", presolve=False).status == entry.status


@pytest.mark.parametrize("entry", [e for e in suite() if e.evidence], ids=lambda e: e.name)
def test_the_evidence_holds(entry):
    assert ("certificate" in tilesat.verify(entry, entry.evidence).reason) == (
        entry.status == "untileable"
    )
    assert tilesat.verify(entry, entry.evidence)


def test_a_manifest_keeps_its_entries_and_counts_of_any_length(tmp_path):
    entries = [
        Entry(tmp_path / "a.json", "00", "mine", "tileable", "a formula", 10**5000),
        Entry(tmp_path / "b.json", "01", "mine", "open"),
        Entry(tmp_path / "c.json", "02", "mine", "tileable", evidence=tmp_path / "c.txt"),
    ]
    assert read_manifest(tmp_path) == []
    write_manifest(tmp_path, entries)
    assert read_manifest(tmp_path) == entries


ROW = {"file": "a.json", "digest": "00", "status": "open"}


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        ([], "must be an object"),
        ({"format": 2, "instances": []}, "format must be 1"),
        ({"format": 1, "instances": [{"file": "a.json"}]}, "needs the key 'digest'"),
        ({"format": 1, "instances": [ROW | {"status": "sat"}]}, r"instances\[0\].status"),
        ({"format": 1, "instances": [ROW | {"count": 5}]}, r"count must be a string"),
        ({"format": 1, "instances": [ROW | {"count": "1e5"}]}, "a decimal string"),
    ],
)
def test_a_bad_manifest_is_refused_with_the_place(tmp_path, document, reason):
    (tmp_path / "manifest.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=f"manifest.json: .*{reason}"):
        read_manifest(tmp_path)
