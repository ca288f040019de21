"""`publish`, the script that it writes, and `export` and `verify` of a folder."""

import csv
import hashlib
import json
import lzma
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import lrat_reference
import pytest
from command_line import run
from instances_for_tests import notched_square

import tilesat
from tilesat.generators import read_manifest, write_manifest

#: An outside checker for the script to call, made of the tests' own reference.
CHECKER = f"""#!{sys.executable}
import sys
from pathlib import Path
sys.path.insert(0, {str(Path(lrat_reference.__file__).parent)!r})
from lrat_reference import clauses_in, refutes, steps_in
formula, proof = (Path(name).read_text() for name in sys.argv[1:])
is_valid = refutes(clauses_in(formula), steps_in(proof.splitlines()))
print("s VERIFIED UNSAT" if is_valid else "c NOT VERIFIED")
"""
#: A name that a shell, awk or a spreadsheet could take for something else.
ODD = 'it\'s a $(touch hit), x="1"'


def check(folder, checker="./checker"):
    return subprocess.run([f"{folder}/check", checker], capture_output=True, text=True, check=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def index(folder):
    with Path(folder, "index.csv").open(newline="") as rows:
        return {row["name"]: row for row in csv.DictReader(rows)}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A labelled folder, the set that is published from it, and a checker."""
    root = tmp_path_factory.mktemp("publishing")
    (folder := root / "in").mkdir()
    tilesat.save(tilesat.generate("planted", 12, 1), folder / "planted.json")
    tilesat.save(notched_square(12), folder / "twisted.json")
    tilesat.save(tilesat.load("3x4", "L3:2,I3:2"), folder / "counts.json")
    (folder / f"{ODD}.txt").write_text("###\n###\n")
    (folder / "triangle.dlx").write_text("a b c\na b\nb c\na c\n")
    tilesat.label(folder, timeout=600)
    tilesat.publish(folder, root / "set")
    (root / "checker").write_text(CHECKER)
    (root / "checker").chmod(0o755)
    return root


@pytest.fixture(autouse=True)
def in_a_copy(prepared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "copy"))


def test_the_index_says_what_the_files_hold():
    rows = index("set")
    assert {name: row["status"] for name, row in rows.items()} == {
        **dict.fromkeys(["planted", "counts", ODD], "tileable"),
        **dict.fromkeys(["twisted", "triangle"], "untileable"),
    }
    for name, row in rows.items():
        dimacs = lzma.decompress(Path("set", f"{name}.cnf.xz").read_bytes()).decode()
        assert dimacs == tilesat.export(Path("set", row["instance"]))
        assert f"\np cnf {row['variables']} {row['clauses']}\n" in dimacs
        clauses = [line for line in dimacs.splitlines() if line[0] not in "cp"]
        assert row["gbd_hash"] == hashlib.md5(" ".join(clauses).encode()).hexdigest()
        ending = ".model" if row["status"] == "tileable" else ".lrat.xz"
        assert row["evidence"] == name + ending
        assert tilesat.verify(Path("set", row["instance"]), Path("set", row["evidence"]))


@pytest.mark.parametrize("checker", ["./checker", *lrat_reference.OUTSIDE_CHECKERS])
def test_the_script_confirms_the_set(checker):
    done = check("set", checker)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{ODD}: satisfiable" in done.stdout and "twisted: unsatisfiable" in done.stdout
    assert not list(Path().rglob("hit"))
    assert "5 of the 5" in run("verify set").stdout


def spoil_proof():
    path = Path("set/twisted.lrat.xz")
    path.write_bytes(lzma.compress(lzma.decompress(path.read_bytes()).partition(b"\n")[2]))


def spoil_formula():
    shutil.copy("set/triangle.cnf.xz", "set/twisted.cnf.xz")
    shutil.copy("set/triangle.lrat.xz", "set/twisted.lrat.xz")


def spoil_model():
    path = Path("set/planted.model")
    path.write_text(path.read_text().replace("-", ""))


def set_each_variable_both_ways():
    literals = " ".join(
        f"{v} {-v}" for v in range(1, int(index("set")["planted"]["variables"]) + 1)
    )
    Path("set/planted.model").write_text(f"s SATISFIABLE\nv {literals} 0\n")


@pytest.mark.parametrize(
    ("spoil", "name"),
    [
        (spoil_proof, "twisted"),
        (spoil_formula, "twisted"),
        (spoil_model, "planted"),
        (set_each_variable_both_ways, "planted"),
        (Path("set/counts.model").unlink, "counts"),
        (Path("set/triangle.lrat.xz").unlink, "triangle"),
    ],
)
def test_the_script_and_verify_both_name_a_spoilt_file(spoil, name):
    spoil()
    done = check("set")
    assert done.returncode == 1 and f"{name}: FAILED" in done.stdout and "1 failed" in done.stdout
    assert f"fails for 1 of 5 instances\n{name}." in run("verify set", 1).stdout


def test_a_checker_that_gives_no_verdict_confirms_nothing():
    assert check("set", "true").returncode == 1
    assert check("set", "no-such-checker").returncode == 2


def test_it_resumes_and_gives_the_same_set_however_it_is_run(scheduler):
    before = contents("set")
    kept = Path("set/planted.cnf.xz").stat().st_ino
    Path("set/twisted.lrat.xz").unlink()
    Path("set/counts.cnf.xz").unlink()
    run("publish in -o set")
    assert Path("set/planted.cnf.xz").stat().st_ino == kept
    run("publish in -o two --jobs 2")
    run(f"publish in -o three --scheduler {scheduler}")
    assert before == contents("set") == contents("two") == contents("three")


def test_an_open_instance_has_a_formula_and_a_proof_that_is_cut_off_is_missed():
    tilesat.save(tilesat.generate("spaced", 90, 1), "in/hard.json")
    tilesat.label("in", timeout=0.1)
    run("publish in -o set")
    assert (index("set")["hard"]["status"], index("set")["hard"]["evidence"]) == ("open", "")
    assert check("set").returncode == 0

    entries = read_manifest("in")
    write_manifest(
        "in", [replace(e, status="untileable") if e.status == "open" else e for e in entries]
    )
    run("publish in -o set --timeout 0.1", 3)
    assert "hard: FAILED" in check("set").stdout


def test_a_wrong_label_is_not_published():
    write_manifest("in", [replace(entry, status="untileable") for entry in read_manifest("in")])
    assert "although its manifest says untileable" in run("publish in -o other", 1).stderr
    assert "the manifest says untileable" in run("verify in", 1).stdout


def test_nothing_of_the_user_s_is_replaced():
    before = contents("in")
    assert "name a new folder" in run("publish in -o in", 2).stderr
    assert contents("in") == before
    Path("in/counts.json").write_text(Path("in/planted.json").read_text())
    assert "counts.json has changed" in run("publish in -o other", 2).stderr
    assert "not the instance that the manifest lists" in run("verify in", 1).stdout
    Path("empty").mkdir()
    assert "`label` makes one" in run("publish empty -o other", 2).stderr


@pytest.mark.parametrize(
    ("flags", "ending"), [("", ".cnf"), ("--compress xz", ".cnf.xz"), ("--to lp", ".lp")]
)
def test_export_takes_a_folder(flags, ending):
    run(f"export in -o out {flags}")
    assert set(contents("out")) == {name + ending for name in index("set")}
    data = Path(f"out/twisted{ending}").read_bytes()
    text = (lzma.decompress(data) if "xz" in flags else data).decode()
    assert text == tilesat.export("in/twisted.json", to="lp" if "lp" in flags else "dimacs")
    assert "with -o" in run("export in", 2).stderr


def test_verify_of_a_folder_counts_what_has_no_evidence():
    verdict = json.loads(run("verify in --json").stdout)
    assert verdict["status"] == "valid" and "with an answer but no evidence: 1" in verdict["reason"]
