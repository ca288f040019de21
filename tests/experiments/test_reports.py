import csv
import json
import shutil
import subprocess
import xml.etree.ElementTree as ET

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stunts import made_up

import tilesat

UNTILEABLE = {"status": "untileable"}


def counted(number):
    return {"question": "count", "status": "counted", "count": str(number)}


def small_experiment():
    results = {"x": (1.0, 2.0), "yy": (5.0, "timeout"), "zzz": ("crash", 3.0), "wwww": (4.0, 0.5)}
    return [
        made_up(name, solver, result, family="short" if len(name) < 3 else "long")
        for name, pair in results.items()
        for solver, result in zip("ab", pair, strict=True)
    ]


def test_scores_worked_out_by_hand():
    report = tilesat.report(small_experiment())
    assert [tuple(vars(score).values()) for score in report.ranking] == [
        ("b", 4, 3, (2 + 20 + 3 + 0.5) / 4, 1, 2, {"timeout": 1}),
        ("a", 4, 3, (1 + 5 + 20 + 4) / 4, 1, 2, {"crash": 1}),
    ]
    assert (report.virtual_best.solved, report.virtual_best.par2) == (4, (1 + 5 + 3 + 0.5) / 4)
    assert {name: [(s.solver, s.par2) for s in own] for name, own in report.families.items()} == {
        "long": [("b", 1.75), ("a", 12)],
        "short": [("a", 3), ("b", 11)],
    }
    assert "a crashed on 1, such as zzz" in str(report)
    assert json.loads(json.dumps(report.to_json()))["ranking"][0]["solver"] == "b"


def test_scoring_at_a_shorter_limit_and_with_start_up():
    report = tilesat.report(small_experiment(), timeout=4.5, clock="elapsed")
    assert [(s.solver, s.par2) for s in report.ranking] == [("b", 17.5 / 4), ("a", 29 / 4)]
    assert "--cold" in str(report)
    with pytest.raises(tilesat.InputError, match="cut off at 10 s"):
        tilesat.report(small_experiment(), timeout=11)


def test_a_solver_that_was_given_longer_gains_nothing():
    report = tilesat.report([made_up("x", "a", "timeout"), made_up("x", "b", 50.0, timeout=99)])
    assert (report.timeout, [score.solved for score in report.ranking]) == (10, [0, 0])
    assert "all are scored at 10 s" in report.notes[0]


def test_a_redone_run_replaces_its_timeout_in_either_order():
    runs = [made_up("x", "a", "timeout"), made_up("x", "a", 50.0, timeout=99), made_up("y", "a")]
    for order in runs, runs[::-1]:
        assert tilesat.report(order).ranking[0].par2 == 25.5


def test_missing_runs_are_charged_and_mentioned():
    report = tilesat.report(small_experiment()[:-1])
    assert report.ranking[1].unsolved == {"missing": 1, "timeout": 1}
    assert "1 of 8 runs are missing" in report.notes[0]


@given(
    st.dictionaries(
        st.tuples(*map(st.sampled_from, ("xyz", "abc"))), st.integers(1, 15), min_size=1
    )
)
def test_scores_match_their_definitions(times):
    report = tilesat.report(
        [made_up(*key, time if time <= 10 else "timeout") for key, time in times.items()] * 2
    )
    solved = {key: time for key, time in times.items() if time <= 10}
    instances = {instance for instance, _ in times}
    for score in report.ranking:
        costs = [solved.get((instance, score.solver), 20) for instance in instances]
        assert score.par2 == pytest.approx(sum(costs) / len(costs))
        winners = [{who for what, who in solved if what == instance} for instance in instances]
        assert score.unique == winners.count({score.solver})
        assert report.virtual_best.par2 <= score.par2


@pytest.mark.parametrize(
    ("answers", "listed", "outcomes", "verdict"),
    [
        ([{}, UNTILEABLE, UNTILEABLE], {}, "answer wrong wrong", "wrong: b and c"),
        ([{}, counted(0), counted(7)], {}, "answer wrong answer", "wrong: b"),
        ([counted(7), counted(7), counted(8)], {}, "disputed " * 3, "disputed: a and b and c"),
        ([counted(7), UNTILEABLE], {}, "disputed disputed", "disputed: a and b"),
        ([counted(7), counted(8)], {"expected_count": "8"}, "wrong answer", "wrong: a"),
        ([UNTILEABLE], {"expected_status": "tileable"}, "wrong", "wrong: a"),
        ([{}], {"expected_status": "untileable"}, "answer", "wrong: the manifest"),
        ([{}, counted(7)], {"expected_status": "tileable"}, "answer answer", None),
        ([UNTILEABLE, counted(0)], {"expected_count": "0"}, "answer answer", None),
    ],
)
def test_who_is_believed(answers, listed, outcomes, verdict):
    runs = [made_up("x", "abc"[at], **own, **listed) for at, own in enumerate(answers)]
    report = tilesat.report(runs)
    assert [run["outcome"] for run in report.runs] == outcomes.split()
    assert sum(score.solved for score in report.ranking) == outcomes.count("answer")
    assert [each.verdict for each in report.disagreements] == [verdict] * bool(verdict)
    assert str(report).startswith("DISAGREEMENT on x") == bool(verdict)
    assert {run["outcome"] for run in runs} == {"answer"}


def test_a_repeat_does_not_hide_a_wrong_answer():
    report = tilesat.report([made_up("x", "a", **UNTILEABLE), made_up("x", "a", timeout=99)])
    assert report.ranking[0].unsolved == {"wrong": 1}


def test_names_stay_text_in_every_table(tmp_path):
    name = '=1+1,"\\input{x}_&%$|\x1b[2J\n<b>\ud800'
    report = tilesat.report([made_up(name, name, stats={"@key": 3}), made_up("[x]", "[b]")])
    for table in "ranking", "families", "instances", "runs":
        report.save(tmp_path / "table.csv", table=table)
        with (tmp_path / "table.csv").open(newline="") as stream:
            rows = list(csv.reader(stream))
        cells = [cell for row in rows for cell in row]
        assert len({len(row) for row in rows}) == 1
        assert "'=1+1,\"\\input{x}_&%$|?[2J?<b>?" in cells
        assert not any(cell.startswith(("=", "@")) for cell in cells)
    assert rows[1][rows[0].index("stats.@key")] == "3"
    assert r"\textbackslash{}input\{x\}\_\&\%\$\textbar{}?{[}2J?\textless{}b" in report.latex()
    assert "\n{[}b] & 1 & 2 & 10.5 & 1 & 1 & 1 \\\\\n" in report.latex()
    assert r"\\input{x}\_\&%\$\|?\[2J?\<b\>" in report.markdown()
    assert "\x1b" not in str(report)


def test_plots_show_the_times(tmp_path):
    report = tilesat.report(small_experiment())
    best, b, a = (list(line.get_ydata()) for line in report.figure().axes[0].lines[:3])
    assert (best, b, a) == ([0.5, 1, 3, 5], [0.5, 2, 3], [1, 4, 5])
    long, short = report.figure("scatter", ("a", "b")).axes[0].lines[:2]
    assert long.get_xydata().tolist() == [[20, 3], [4, 0.5]]
    assert short.get_xydata().tolist() == [[1, 2], [5, 20]]
    assert list(report.figure("size").axes[0].lines[0].get_xdata()) == [10, 20, 30, 40]
    report.save(tmp_path / "cactus.pdf")
    assert (tmp_path / "cactus.pdf").read_bytes().startswith(b"%PDF")


def test_a_plot_of_nothing_but_failures_keeps_names_as_text(tmp_path):
    tilesat.report([made_up("x", "_$\\bad$<&", "timeout")], tmp_path / "cactus.svg")
    assert "_$\\bad$<& (0)" in ET.parse(tmp_path / "cactus.svg").getroot().itertext()


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (lambda report: tilesat.report([]), "no runs"),
        (lambda report: tilesat.report(report.runs, clock="cpu"), "seconds, elapsed"),
        (lambda report: tilesat.report(report.runs, timeout=-1), "above zero"),
        (lambda report: report.save("report.docx"), ".html, .csv"),
        (lambda report: report.markdown("chairs"), "ranking, families"),
        (lambda report: report.figure("scatter", ("a", "z")), "no runs of 'z'"),
    ],
)
def test_bad_requests(request_, message):
    with pytest.raises(tilesat.InputError, match=message):
        request_(tilesat.report(small_experiment()))


def test_a_strategy_with_a_wrong_answer_ranks_last_whatever_its_score():
    runs = [made_up(name, "liar", 0.1, **UNTILEABLE) for name in "xyz"]
    runs += [made_up(name, "slow", "timeout") for name in "xy"] + [made_up("z", "slow", 9.0)]
    report = tilesat.report(runs)
    assert [score.solver for score in report.ranking] == ["slow", "liar"]
    assert "liar gave a wrong answer" in report.notes[0]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_every_latex_table_stays_on_the_page(tmp_path):
    solvers = [f"cpsat:linearization_level=2,MAX_WIDTH={n},presolve=off" for n in range(5)]
    runs = [
        made_up(f"planted-{n}-1-density0.08-bars4.json", solver, result, family="hole-free")
        | {"digest": f"{n:032x}", "detail": "A long sentence & more_words. " * 5}
        for n in range(50)
        for solver, result in zip(
            solvers, (0.01, "timeout", "declined", "crash", "memout"), strict=True
        )
    ]
    tables = [tilesat.report(runs).latex(name) for name in ("ranking", "families", "instances")]
    body = "\n\n".join([*tables, tilesat.report(runs[:10]).latex("runs")])
    preamble = r"\documentclass{article}\usepackage{booktabs}\setlength\parindent{0pt}"
    (tmp_path / "a.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, input=b"")
    assert "Overfull" not in (tmp_path / "a.log").read_text(errors="replace")
    assert tables[2].count("timeout") == tables[2].count("memout") == 50
