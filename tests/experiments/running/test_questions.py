"""What a run logs, and is scored by, when it counts, proves or optimises."""

import pytest
from stunts import at_any_speed, made_up

import tilesat
from tilesat.pipeline.timeline import Timeline


def cut_off(instance, solver, bound, **more):
    return made_up(instance, solver, "timeout", question="count", at_least=str(bound), **more)


def counted(instance, solver, count, **more):
    return made_up(instance, solver, question="count", status="counted", count=str(count), **more)


@pytest.mark.parametrize("solver", ["sat:glucose4", "cpsat"])
def test_a_count_that_is_cut_off_logs_its_bound(solver):
    asked = {"pieces": "I3", "question": "count"}
    [short], [long] = (tilesat.bench("9x12", solver, conflicts=n, **asked) for n in (100, 400))
    assert short["outcome"] == "budget" and short["count"] is None
    assert 1 < int(short["at_least"]) < int(long["at_least"]) < 1876855


def test_bounds_decide_between_counts_that_are_all_cut_off():
    runs = [cut_off(f"i{n}", "a", 100 + n) for n in range(8)]
    runs += [cut_off(f"i{n}", "b", (100 + n) ** 2) for n in range(8)]
    report = tilesat.report(runs)
    assert [(s.solver, s.par2, s.shortfall) for s in report.ranking] == [
        ("b", 20, 0), ("a", 20, pytest.approx(0.5))
    ]  # fmt: skip
    assert report.conclusion == "b is better than each of the others."
    assert "at least 10000" in report.markdown("instances")


def test_a_bound_never_beats_an_answer_nor_gains_by_more_time():
    runs = [counted("x", "exact", 1000, seconds=9.9), cut_off("x", "close", 999)]
    runs += [cut_off("x", "late", 1000, timeout=99), cut_off("x", "far", 10)]
    assert [s.solver for s in tilesat.report(runs).ranking] == ["exact", "close", "far", "late"]


@pytest.mark.parametrize(
    ("runs", "verdict"),
    [
        ([cut_off("x", "a", 8, expected_count="7")], "wrong: a"),
        ([cut_off("x", "a", 8), counted("x", "b", 7)], "disputed: a and b"),
        ([cut_off("x", "a", 1), made_up("x", "b", status="untileable")], "disputed: a and b"),
        ([cut_off("x", "a", 7), cut_off("x", "b", 3), counted("x", "c", 7)], None),
        ([cut_off("x", "a", 0), counted("x", "b", 0)], None),
    ],
)
def test_a_bound_is_a_claim(runs, verdict):
    assert [each.verdict for each in tilesat.report(runs).disagreements] == [verdict] * bool(
        verdict
    )


def test_proofs_are_checked_and_measured(tmp_path):
    region = tilesat.generate("mutilated", 12)
    solvers = ["auto", "sat", "sat:formulation=edges"]
    runs = tilesat.bench([region, "3x3"], solvers, question="prove", timeout=600)
    assert [run["status"] for run in runs] == ["untileable"] * 3 + ["tileable"] * 3
    tilesat.solve(region, proof=tmp_path / "a.lrat")
    assert runs[0]["stats"]["proof_bytes"] == (tmp_path / "a.lrat").stat().st_size
    proof = tilesat.prove(region, solver="sat").certificate["proof"]
    added = sum(not line.startswith("d") for line in proof)
    [score] = [score for score in tilesat.report(runs).ranking if score.solver == "sat"]
    assert score.proof_steps == added and score.check_seconds > 0


class Bluffer(tilesat.Solver):
    name = "bluffer"
    questions = frozenset({"prove"})

    def prove(self, instance, question, run):
        certificate = {"format": 1, "kind": "drat", "encoding": "pairwise", "proof": ["0"]}
        return tilesat.Untileable("I say so.", certificate)


@pytest.mark.filterwarnings("ignore::tilesat.InputWarning")
def test_a_false_proof_is_wrong_even_if_its_claim_is_true():
    [run] = tilesat.bench(
        tilesat.generate("mutilated", 12), Bluffer(), question="prove", timeout=600
    )
    assert run["outcome"] == "wrong"


def test_estimates_are_compared_by_their_errors():
    def estimated(solver, log10):
        ends = {"log10": log10, "log10_low": log10 - 1, "log10_high": log10 + 1}
        return made_up("x", solver, question="estimate", status="estimated", **ends)

    runs = [estimated("far", 3.5), estimated("near", 3.0), counted("x", "exact", 1000)]
    runs[2]["question"] = "estimate"
    scores = [(s.solver, s.error, s.margin) for s in tilesat.report(runs).ranking]
    assert scores == [("exact", 0, 0), ("near", 0, 9), ("far", pytest.approx(10**0.5 - 1), 9)]


@at_any_speed
def test_a_run_logs_how_it_got_on(scale):
    [count] = tilesat.bench("12x12", "sat", pieces="I2", question="count", timeout=scale)
    assert count["progress"] and len(count["progress"]["log10_count"]) > 2
    times, logarithms = zip(*count["progress"]["log10_count"], strict=True)
    assert list(times) == sorted(times)
    assert 10 ** logarithms[-1] == pytest.approx(int(count["at_least"]), rel=1e-3)
    asked = {"pieces": "V5", "question": "optimize", "goal": "max-cover", "timeout": 2 * scale}
    [best] = tilesat.bench("11x11", "cpsat", **asked)
    assert best["progress"] and best["progress"].keys() >= {"lower", "upper"}
    assert best["progress"]["lower"][-1][1] == best["lower"] <= best["progress"]["upper"][-1][1]


def test_a_timeline_stays_short_and_keeps_its_ends():
    timeline = Timeline()
    for step in range(1, 100_001):
        timeline.add("conflicts", step / 100, step)
    points = timeline.points["conflicts"]
    assert (points[0], points[-1]) == ((0.01, 1), (1000, 100_000)) and 30 < len(points) < 50
