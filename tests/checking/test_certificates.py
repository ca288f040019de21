import copy
import json

import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from instances_for_tests import ask, instances

import tilesat
from tilesat import Board, InputError, load, verify
from tilesat.model.questions import Solve

#: Each kind: an instance that gets it, the solver, and a tileable instance much like it.
KINDS = {
    "area": (load("####.#####\n" * 4), "auto", load("##########\n" * 6)),
    "weights": (tilesat.generate("mutilated", 12), "lp:presolve=off", load("12x12")),
    "hall": (
        load(Board((6, 6), [(0, 0), (5, 5)]), "I2"),
        "matching:presolve=off",
        load("6x6", "I2"),
    ),
    "parity": (load("6x6", "T4"), "auto", load("6x6", "T4,O4")),
    "word": (tilesat.generate("twisted", 15, 1), "auto", load("15x15")),
    "conjugacy": (tilesat.generate("pierced", 21, 1), "auto", load("21x21")),
    "lrat": (tilesat.generate("spaced", 27, 101), "height", load("27x27")),
    "drat": (load("5x9", "Y5"), "dlx", load("5x9", "Y5,I5")),
}


@pytest.fixture(params=KINDS)
def case(request):
    instance, solver, tileable = KINDS[request.param]
    answer = json.loads(json.dumps(tilesat.solve(instance, solver=solver, certify=True).to_json()))
    assert answer["certificate"]["kind"] == request.param
    return instance, answer, tileable


def test_it_holds_for_its_own_board_only(case):
    instance, answer, tileable = case
    assert verify(instance, answer).status == "valid"
    assert tilesat.solve(tileable).status == "tileable"
    assert verify(tileable, answer).status == "invalid"


def test_tampering_is_caught(case):
    instance, answer, _ = case
    certificate = answer["certificate"]
    changes = [{"proof": ["0"]}, {"proof": []}, {"proof": ["nonsense"]}]
    if "proof" not in certificate:
        cells = certificate["cells"]
        changes = [{"cells": cells[1:]}, {"cells": []}, {"cells": [*cells[1:], [99, 99]]}]
        changes.append({"cells": [*cells[1:], cells[1]]})
    if certificate["kind"] == "weights":
        changes.append({"weights": [-weight for weight in certificate["weights"]]})
        changes.append({"weights": [-(10**30), *certificate["weights"][1:]]})
    for change in changes:
        assert verify(instance, answer | {"certificate": certificate | change}).status == "invalid"


def test_a_tile_that_is_not_forced_cannot_be_assumed():
    tile = {"piece": "I2", "cells": [[0, 1], [0, 2]]}
    certificate = {"format": 1, "kind": "area", "forced": [tile], "cells": [[0, 0]]}
    verdict = verify("1x4", {"status": "untileable", "certificate": certificate}, "I2")
    assert not verdict and "not forced" in verdict.reason


def test_a_bare_claim_or_an_unknown_format_does_not_pass():
    assert not verify("4x4", tilesat.solve("4x4"))
    answer = tilesat.solve("4x4", certify=True).to_json()
    for change in ({"format": 2}, {"format": 3}, {"kind": "trust"}, {"cells": "all"}):
        spoilt = copy.deepcopy(answer)
        spoilt["certificate"].update(change)
        with pytest.raises(InputError):
            verify("4x4", spoilt)


@settings(max_examples=200)
@given(instance=instances(), solver=st.sampled_from(["auto", "dlx", "sat"]), presolve=st.booleans())
def test_every_refusal_can_be_certified(instance, solver, presolve):
    result = ask(instance, Solve(certify=True), solver, presolve)
    assert verify(instance, result)


@settings(max_examples=300)
@given(instance=instances(9), data=st.data())
def test_nothing_refutes_a_tileable_instance(instance, data):
    cells = [list(cell) for cell in instance.board.cells if data.draw(st.booleans())]
    weights = [data.draw(st.integers(-2, 2)) for _ in cells]
    tileable = bool(reference.packings(instance))
    for kind in KINDS.keys() - {"drat", "lrat"}:
        certificate = {"format": 1, "kind": kind, "cells": cells, "weights": weights}
        assert not (
            tileable and verify(instance, {"status": "untileable", "certificate": certificate})
        )


def drat(*proof, encoding="pairwise"):
    return {"format": 1, "kind": "drat", "encoding": encoding, "proof": list(proof)}


@pytest.mark.parametrize(("board", "pieces"), [("2x3", "I2"), ("6x6", "I3"), ("3x4", "L3:4")])
def test_a_rat_step_after_the_deletion_of_a_reason_refutes_nothing(board, pieces):
    a = 1 + int(tilesat.export(board, pieces).partition("p cnf ")[2].split()[0])
    b = a + 1
    forged = drat(f"{a} 0", f"{b} -{a} 0", f"d {b} -{a} 0", f"-{b} 0", "0")
    assert (
        verify(board, {"status": "untileable", "certificate": forged}, pieces).status == "invalid"
    )


@settings(max_examples=200)
@given(st.data())
def test_no_mix_of_additions_and_deletions_refutes_a_tileable_board(data):
    """Clauses over fresh variables are RAT more often than not; any clause may then be deleted."""
    present = [line for line in tilesat.export("2x3", "I2").splitlines() if line[0] not in "cp"]
    literals, proof = st.sampled_from([8, -8, 9, -9, 8, -8, 9, -9, 1, -1, 5, -5]), []
    for _ in range(data.draw(st.integers(1, 8))):
        clause = data.draw(st.lists(literals, min_size=1, max_size=2))
        present.append(" ".join(map(str, [*clause, 0])))
        doomed = data.draw(st.lists(st.sampled_from(present[::-1]), max_size=2))
        proof += [present[-1], *(f"d {line}" for line in doomed)]
    assert not verify("2x3", drat(*proof, "0"), "I2")


def test_deleting_the_formula_refutes_nothing():
    clauses = [line for line in tilesat.export("1x2", "I2").splitlines() if line[0] not in "cp"]
    assert not verify("1x2", drat(*(f"d {line}" for line in clauses), "-1 0", "0"), "I2")


def test_a_bare_certificate_is_checked_like_any_other(case, tmp_path):
    instance, answer, tileable = case
    (path := tmp_path / "bare.json").write_text(json.dumps(answer["certificate"]))
    for bare in path, answer["certificate"], {"certificate": answer["certificate"]}:
        assert (verify(instance, bare).status, verify(tileable, bare).status) == (
            "valid",
            "invalid",
        )


@pytest.mark.parametrize("name", [None, 3, "", "..", "../a.drat", "/a.drat", "a\0"])
def test_a_proof_is_looked_for_beside_the_answer_only(name):
    with pytest.raises(InputError, match="in its own folder"):
        verify("3x3", drat() | {"format": 2, "proof_file": name}, "I2")


def test_a_proof_in_a_file_is_read_however_it_was_saved(tmp_path):
    certificate = dict(tilesat.prove("3x3", "I2").certificate)
    lines = certificate.pop("proof")
    answer = tmp_path / "answer.json"
    answer.write_text(json.dumps(certificate | {"format": 2, "proof_file": "a.drat"}))
    with pytest.raises(InputError, match=r"cannot read .*a\.drat"):
        verify("3x3", answer, "I2")
    for encoding in "utf-8-sig", "utf-16":
        (tmp_path / "a.drat").write_bytes("\r\n".join(lines).encode(encoding))
        assert verify("3x3", answer, "I2")
    (tmp_path / "a.drat").write_text("0\n")
    assert not verify("3x3", answer, "I2")
