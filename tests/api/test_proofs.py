"""Proofs as files: `solve --proof`, and `verify` of what it wrote."""

import gzip
import json
import lzma
import shutil
import subprocess

import dratify
import pytest
from command_line import run
from instances_for_tests import notched_square
from lrat_reference import assert_refutes

import tilesat

REGION = tilesat.generate("twisted", 15, 1)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tilesat.save(REGION, "region.json")


@pytest.mark.parametrize(
    ("ending", "unpack"), [("", bytes), (".xz", lzma.decompress), (".gz", gzip.decompress)]
)
def test_the_ending_compresses_a_proof(ending, unpack, tmp_path):
    run(f"solve region.json --proof a.lrat{ending}")
    lines = unpack((tmp_path / f"a.lrat{ending}").read_bytes()).decode().splitlines()
    assert_refutes(REGION, lines, tmp_path)
    assert json.loads(run(f"verify region.json a.lrat{ending} --json").stdout)["status"] == "valid"
    assert "invalid" in run(f"verify 15x15 a.lrat{ending}", 1).stdout


@pytest.mark.parametrize("solver", ["dlx", "profile", "height", "cpsat", "sat:formulation=edges"])
def test_the_proof_is_about_the_plain_cnf_whichever_solver_refutes(solver, tmp_path):
    region = notched_square(9)
    tilesat.solve(region, solver=solver, presolve=False, proof="a.lrat")
    assert_refutes(region, (tmp_path / "a.lrat").read_text().splitlines(), tmp_path)


def test_a_drat_proof_from_an_argument_is_about_the_plain_cnf(tmp_path):
    region = tilesat.generate("mutilated", 15)
    tilesat.solve(region, proof="a.drat")
    formula = dratify.parse_dimacs(tilesat.export(region, path="a.cnf"))
    assert dratify.check_proof(formula, (tmp_path / "a.drat").read_text()).ok
    if shutil.which("drat-trim"):
        said = subprocess.run(["drat-trim", "a.cnf", "a.drat"], capture_output=True, check=True)
        assert b"s VERIFIED" in said.stdout


def test_a_tileable_board_gets_no_proof_and_an_old_one_is_kept(tmp_path):
    (tmp_path / "a.lrat").write_text("mine")
    assert tilesat.solve("6x6", proof="a.lrat").status == "tileable"
    assert (tmp_path / "a.lrat").read_text() == "mine"


def test_a_proof_is_read_however_it_was_saved(tmp_path):
    run("solve region.json --proof a.lrat")
    lines = (tmp_path / "a.lrat").read_text().splitlines()
    for encoding in "utf-8-sig", "utf-16":
        (tmp_path / "b.LRAT").write_bytes("\r\n".join(["c mine", *lines, ""]).encode(encoding))
        assert tilesat.verify(REGION, "b.LRAT")


def test_a_damaged_proof_is_invalid_or_an_error_that_names_the_cause(tmp_path):
    run("solve region.json --proof a.lrat.xz")
    packed = (tmp_path / "a.lrat.xz").read_bytes()
    lines = lzma.decompress(packed).decode().splitlines()
    (tmp_path / "short.lrat").write_text("\n".join(lines[:-1]))
    assert "does not reach the empty clause" in run("verify region.json short.lrat", 1).stdout
    (tmp_path / "drat.lrat").write_text("1 2 0\n0\n")
    assert "line 1 is not" in run("verify region.json drat.lrat", 1).stdout
    (tmp_path / "cut.lrat.xz").write_bytes(packed[: len(packed) // 2])
    assert "cut.lrat.xz" in run("verify region.json cut.lrat.xz", 2).stderr
    (tmp_path / "binary.lrat").write_bytes(b"a\x0a\x02\x00\x02\x04\x00")
    assert "binary" in run("verify region.json binary.lrat", 2).stderr.replace("binary.lrat", "")


@pytest.mark.skipif(not shutil.which("cadical"), reason="needs cadical")
def test_cadical_s_own_lrat_proof_is_accepted(tmp_path):
    if (
        b"--lrat"
        not in subprocess.run(["cadical", "--help"], capture_output=True, check=True).stdout
    ):
        pytest.skip("this cadical writes no LRAT")
    tilesat.export(REGION, path="a.cnf")
    subprocess.run(["cadical", "-q", "--lrat", "--no-binary", "a.cnf", "a.lrat"], check=False)
    assert tilesat.verify(REGION, "a.lrat")


def test_prove_takes_two_formats():
    kinds = [tilesat.prove("4x4", format=name).certificate["kind"] for name in ("drat", "lrat")]
    assert kinds == ["drat", "lrat"]
    with pytest.raises(tilesat.InputError, match="drat"):
        tilesat.prove("4x4", format="frat")
