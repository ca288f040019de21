import json
from random import Random

import pytest
from click.testing import CliRunner
from instances_for_tests import ask, bar_region

import tilesat
from tilesat import Board, Declined, generate
from tilesat.cli.app import app
from tilesat.cover.placing import placements
from tilesat.model.questions import Count, Prove, Solve
from tilesat.presolve.centre import centre
from tilesat.presolve.linear import by_weights

#: No colouring, LP or boundary word refutes it, and Glucose needs several turns.
HARD = generate("spaced", 27, 101)


def regions(bars):
    for seed in range(8):
        yield bar_region(Random(seed), 9, *bars, bars=150, moved=seed % 2)
        yield generate("perturbed", 12, seed, bars=bars, density=0.1)


@pytest.mark.parametrize("bars", [(3, 3), (2, 3), (4, 2), (2, 2)])
@pytest.mark.parametrize("solver", ["height", "height:windows=off,width=0.5,seed=1"])
def test_it_agrees_with_the_profile_dp_and_proves_each_no(bars, solver):
    seen = set()
    for region in regions(bars):
        expected = "tileable" if ask(region, Count(), "profile").count else "untileable"
        proved = ask(region, Prove("drat"), solver)
        assert ask(region, Solve(), solver).status == proved.status == expected
        assert tilesat.verify(region, proved)
        seen.add(expected)
    assert len(seen) == 2


@pytest.mark.parametrize("board", ["1x3", "1x4", "2x6", "7x1", "2x2", Board((1, 1), [(0, 0)])])
def test_boards_too_thin_for_a_block(board):
    region = tilesat.load(board)
    assert ask(region, Solve(), "height").status == ask(region, Solve(), "dlx").status


def test_the_centre_is_a_fractional_tiling_exactly_where_the_lp_finds_one():
    refuted = []
    for seed in range(20):
        cover = placements(generate("spaced", 18, seed, density=0.035))
        amounts, refutation = centre(cover, 1e9)
        refuted.append(bool(by_weights(cover)))
        assert bool(refutation) == refuted[-1]
        sums = (
            amounts[[x - 1 for x in cover.covering(cell)]].sum() for cell in cover.cells.tolist()
        )
        assert refutation or all(abs(total - 1) < 1e-3 for total in sums)
    assert any(refuted) and not all(refuted)


def test_a_tiling_outside_every_window_is_found(monkeypatch):
    monkeypatch.setattr("tilesat.solvers.libraries.height._WINDOWS", (0,))
    result = ask(generate("planted", 24, 1), Solve(), "height")
    outcomes = [step.outcome for step in result.steps if step.name.startswith("heights")]
    assert (result.status, outcomes) == ("tileable", ["no tiling", "a tiling"])


def test_auto_refutes_a_hard_region_by_heights_and_keeps_the_proof_beside_the_answer(tmp_path):
    result = tilesat.solve(HARD, certify=True)
    assert (result.solver, result.certificate["kind"]) == ("height", "lrat")
    tilesat.save_answer(result, path := tmp_path / "my answer.json")
    stored = json.loads(path.read_text())["certificate"]
    assert (stored["format"], stored["proof_file"]) == (2, "my answer.lrat.gz")
    assert "proof" not in stored and tilesat.verify(HARD, path)
    assert not tilesat.verify(generate("spaced", 27, 100), path)


def test_cores_share_a_refutation():
    result = tilesat.solve(HARD, jobs=2, solver="auto:without=sat")
    assert (result.status, result.solver) == ("untileable", "height")
    assert "heights within 1" not in [step.name for step in result.steps]  # That is done aside.
    result = tilesat.solve(HARD, jobs=2, solver="height:windows=off")
    assert result.status == "untileable" and result.stats["splits"]


def test_a_spare_core_finds_a_tiling_in_a_window():
    result = tilesat.solve(generate("spaced", 48, 1), solver="height", jobs=2, timeout=3600)
    assert result.status == "tileable"


def test_a_cluster_shares_a_refutation(scheduler, tmp_path):
    tilesat.save(HARD, path := tmp_path / "hard.json")
    words = ["solve", str(path), "--solver", "height:windows=off", "--scheduler", scheduler]
    result = json.loads(CliRunner().invoke(app, [*words, "--json", "--explain"]).stdout)
    assert result["status"] == "untileable" and result["stats"]["splits"]
    with pytest.raises(Declined, match="one bar across"):
        tilesat.solve("5x10", "Y5", scheduler=scheduler)
    with pytest.raises(Declined, match="Dask"):
        tilesat.solve("3x3", solver="dlx", scheduler=scheduler)


@pytest.mark.parametrize(("pieces", "reason"), [("L3", "one bar across"), ("I3:4", "piece counts")])
def test_it_declines_other_pieces(pieces, reason):
    with pytest.raises(Declined, match=reason):
        tilesat.solve("3x4", pieces, solver="height", presolve=False)
