import csv
import json
import shutil
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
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
    assert [tuple(vars(score).values())[:7] for score in report.ranking] == [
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
    unbroken = report.latex().replace(r"\allowbreak{}", "")
    assert r"\textbackslash{}input\{x\}\_\&\%\$\textbar{}?{[}2J?\textless{}b" in unbroken
    assert "\n{[}b] & 1 & 2 & 10.5 & {[}1.00, 20.0] & 1 & 1 & 1 \\\\\n" in report.latex()
    assert r"\\input{x}\_\&%\$\|?\[2J?\<b\>" in report.markdown()
    assert "\x1b" not in str(report)


def test_plots_show_the_times(tmp_path):
    report = tilesat.report(small_experiment())
    best, b, a = (list(line.get_ydata()) for line in report.figure().axes[0].lines[:3])
    assert (best, b, a) == ([0.5, 1, 3, 5], [0.5, 2, 3], [1, 4, 5])
    [axes] = report.figure("scatter", ("a", "b")).axes
    measured, a_failed, b_failed = (line.get_xydata().tolist() for line in axes.lines[:3])
    margin = axes.get_xticks()[-1]
    assert (measured, a_failed, b_failed) == ([[1, 2], [4, 0.5]], [[margin, 3]], [[5, margin]])
    assert [line.get_marker() for line in axes.lines[:3]] == ["o", ">", "^"]
    assert margin > 10 and axes.get_xticklabels()[-1].get_text() == "cut off"
    long, short = report.figure("size").axes
    assert (long.get_title(), long.lines[0].get_xydata().tolist()) == ("long", [[30, 3], [40, 0.5]])
    median, arrows = short.lines[:2]
    assert np.isnan(median.get_ydata()[1]) and arrows.get_xydata().tolist() == [[20, margin]]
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
        (lambda report: report.figure("phase", parameter="heat"), "no run has .* they have cells"),
        (lambda report: report.figure(parameter="density"), "phase plot only"),
        (lambda report: tilesat.report(report.runs, metric="joy"), "no run has logged 'joy'"),
        (lambda report: tilesat.report(report.runs, clock="cpu_seconds"), "has no cpu_seconds"),
        (lambda report: tilesat.report(report.runs, labels={"c": "C"}), "nothing called 'c'"),
        (lambda report: tilesat.report(report.runs, labels={"a": "b"}), "both be called 'b'"),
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


def has_siunitx():
    return shutil.which("pdflatex") and subprocess.getoutput("kpsewhich siunitx.sty")


@pytest.mark.skipif(not has_siunitx(), reason="needs LaTeX with siunitx")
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
    report = tilesat.report(runs)
    names = ["ranking", "families", "instances", "comparisons", "growth", "portfolio"]
    tables = [*map(report.latex, [*names, "best-portfolios", "features", "selector"])]
    body = "\n\n".join([*tables, tilesat.report(runs[:10]).latex("runs")])
    preamble = r"\documentclass{article}\usepackage{booktabs,siunitx}"
    (tmp_path / "a.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, input=b"")
    assert "Overfull" not in (tmp_path / "a.log").read_text(errors="replace")
    assert tables[2].count("timeout") == tables[2].count("memout") == 50


def test_the_scatter_and_the_table_tell_the_answers():
    runs = [made_up("x", solver) for solver in "ab"]
    runs += [made_up("yy", "a", 2.0, **UNTILEABLE), made_up("yy", "b", "timeout")]
    runs += [made_up("zzz", solver, "timeout") for solver in "ab"]
    report = tilesat.report(runs)
    lines = report.figure("scatter").axes[0].lines[:3]
    assert [(line.get_label(), line.get_marker()) for line in lines] == [
        ("tileable", "o"), ("untileable", "^"), ("open", "x")
    ]  # fmt: skip
    assert len({line.get_color() for line in lines}) == 3
    rows = [line.split("|") for line in report.markdown("instances").splitlines()]
    assert [row[4].strip() for row in rows[2:]] == ["open", "untileable", "tileable"]


def test_a_best_packing_with_gaps_is_not_drawn_as_tileable():
    asked = {"pieces": "I2", "question": "optimize", "goal": "max-cover", "timeout": 600}
    report = tilesat.report(tilesat.bench("3x3", ["profile", "auto"], **asked))
    assert report.figure("scatter").axes[0].lines[0].get_label() == "optimised"


def test_the_phase_plot_runs_along_any_parameter():
    endings = {0.1: [{}] * 4, 0.2: [{}, {}, {"result": "timeout"}, UNTILEABLE], 0.3: [UNTILEABLE]}
    runs = [
        made_up(f"{heat}-{n}", "a", **ending, size=9, parameters={"heat": heat, "bars": 3})
        for heat, own in endings.items()
        for n, ending in enumerate(own)
    ]
    above, below = tilesat.report(runs).figure("phase").axes
    assert above.lines[0].get_xydata().tolist() == [[0.1, 1], [0.2, 0.5], [0.3, 0]]
    assert [0.2, 0.75] in above.collections[0].get_paths()[0].vertices.tolist()
    assert (below.get_xlabel(), list(below.lines[0].get_ydata())) == ("heat", [1, 1, 1])


def test_labels_and_words_of_the_user_s_choice(tmp_path):
    report = tilesat.report(small_experiment(), labels={"a": "$A$", "long": "Long ones"})
    assert [score.solver for score in report.ranking] == ["b", "$A$"]
    report.save(tmp_path / "a.svg", plot="size", title="$\\t$", xlabel="area", ylabel="time")
    words = set(ET.parse(tmp_path / "a.svg").getroot().itertext())
    assert {"$A$", "Long ones", "$\\t$", "area", "time"} <= words


def test_scores_by_cpu_time_and_the_starved():
    runs = [made_up("x", "a", 5.0, cpu_seconds=1.0), made_up("x", "b", 2.0, cpu_seconds=1.9)]
    assert [s.par2 for s in tilesat.report(runs, clock="cpu_seconds").ranking] == [1.0, 1.9]
    report = tilesat.report(runs)
    assert report.to_json()["starved"] == 1
    assert report.notes[0] == "a was starved of CPU in 1 run, with as little as 20% of a core"
    waited = made_up("x", "a", 50.0, cpu_seconds=9.0, limit_by="cpu")
    assert tilesat.report([waited]).ranking[0].solved == 1


def test_scores_by_conflicts():
    def run(instance, solver, conflicts, result=1.0):
        return made_up(instance, solver, result, stats={"conflicts": conflicts}, conflict_limit=100)

    runs = [run("x", "a", 10), run("y", "a", 101, "budget"), run("x", "b", 0, 9.0)]
    runs += [run("y", "b", 70), made_up("x", "c")]
    report = tilesat.report(runs, metric="conflicts")
    assert [(s.solver, s.par2, s.unsolved) for s in report.ranking] == [
        ("b", 35, {}), ("a", 105, {"budget": 1})
    ]  # fmt: skip
    assert "c logged no conflicts, so it is left out" in report.notes


def optimum(solver, value=None, bounds=(None, None), goal="max-cover", **more):
    ending = {"result": "timeout"} if value is None else {"status": "optimal", "value": value}
    asked = {"question": "optimize", "goal": goal, "lower": bounds[0], "upper": bounds[1]}
    return made_up("x", solver, **asked | ending | more)


def test_optimisers_are_scored_by_time_and_then_by_gap():
    runs = [optimum("a"), optimum("b", bounds=(40, 80)), optimum("c", bounds=(45, 50))]
    report = tilesat.report([*runs, optimum("d", 50), optimum("e", bounds=(50, None))])
    assert [(s.solver, s.par2, s.gap, s.primal_gap) for s in report.ranking] == [
        ("d", 1, 0, 0), ("c", 20, 0.1, 0.1), ("b", 20, 0.5, 0.2), ("e", 20, 1, 0), ("a", 20, 1, 1)
    ]  # fmt: skip
    assert "optimum 50" in report.markdown("instances") and "primal gap" in str(report)


@pytest.mark.parametrize(
    ("runs", "wrong"),
    [
        ([optimum("a", 8), optimum("b", 9)], ["a"]),
        ([optimum("a", 8, goal="min-pieces"), optimum("b", 9, goal="min-pieces")], ["b"]),
        ([optimum("a", 8), optimum("b", bounds=(9, 12))], ["a"]),
        ([optimum("a", 8), optimum("b", bounds=(2, 7))], ["b"]),
        ([optimum("a", 8), optimum("b", result=1.0, **UNTILEABLE)], ["b"]),
        ([optimum("a", 8), optimum("b", 9, goal="min-pieces")], []),
        ([optimum("a", 8, expected_status="untileable"), made_up("x", "b", **UNTILEABLE)], []),
    ],
)
def test_a_checked_packing_refutes_every_claim_that_none_is_so_good(runs, wrong):
    assert [who for each in tilesat.report(runs).disagreements for who in each.wrong] == wrong


def busy_machine(slow_cpu=1.0, **fields):
    """Return a log in which b takes 2 s, and a waits so long that it ends after 8 s."""
    times = {"a": (8.0, slow_cpu), "b": (2.0, 2.0)}
    return [
        made_up(f"i{i}", solver, wall + i / 100, cpu_seconds=cpu + i / 100, **fields)
        for i in range(12)
        for solver, (wall, cpu) in times.items()
    ]


def test_a_log_is_scored_by_the_clock_that_its_limit_counted():
    report = tilesat.report(busy_machine(limit_by="cpu"))
    assert report.to_json()["clock"] == "cpu_seconds"
    assert report.conclusion == "a is better than each of the others."
    assert tilesat.report(busy_machine(limit_by="wall")).to_json()["clock"] == "seconds"


@pytest.mark.parametrize(
    ("limits", "metric"),
    [
        ({"timeout": 3600.0, "conflicts_only": True}, "conflicts"),
        ({"timeout": 3600.0}, "conflicts"),
        ({"timeout": 3600.0, "conflicts_only": False}, None),
        ({}, None),
    ],
)
def test_or_by_conflicts_where_those_were_the_only_limit(limits, metric):
    runs = busy_machine(conflict_limit=100, stats={"conflicts": 7}, **limits)
    assert tilesat.report(runs).to_json()["metric"] == metric


@pytest.mark.parametrize("scoring", [{}, {"clock": "elapsed"}])
def test_no_verdict_rests_on_the_wall_times_of_starved_runs(scoring):
    report = tilesat.report(busy_machine(), **scoring)
    assert report.comparisons[0].verdict == "unclear: runs were starved"
    assert report.conclusion == "The lead of b over a may be due to starved runs."
    assert "b is better" not in str(report) + report.html()
    even_so = tilesat.report(busy_machine(slow_cpu=5.0), **scoring)
    assert even_so.conclusion == "b is better than each of the others."


@pytest.mark.parametrize("scoring", [{}, {"clock": "cpu_seconds"}, {"metric": "conflicts"}])
def test_nor_on_time_outs_that_starved(scoring):
    runs = [
        made_up(f"i{i}", solver, result, cpu_seconds=cpu, stats={"conflicts": cpu})
        for i in range(12)
        for solver, result, cpu in (("a", "timeout", 1), ("b", 2.0, 2))
    ]
    assert tilesat.report(runs, **scoring).comparisons[0].verdict == "unclear: runs were starved"


def test_mixed_versions_show():
    runs = [
        made_up(name, "sat", versions={"python-sat": version, "numpy": "2"})
        for name, version in (("x", "1.8"), ("y", "1.9"))
    ]
    [note] = tilesat.report(runs).notes
    assert note == "the runs come from python-sat 1.8 and 1.9, and those of sat mix these versions"


def test_a_changed_program_is_run_again_and_only_its_last_build_is_scored(tmp_path):
    program = tmp_path / "program"

    def bench(version):
        answer = f'[ "$1" = --version ] && echo mine {version} || echo s UNSATISFIABLE'
        program.write_text(f"#!/bin/sh\n{answer}\n")
        program.chmod(0o755)
        return tilesat.bench("1x2", f"dimacs:{program}", timeout=600, output=tmp_path / "log")

    [old] = bench("1.0")
    assert bench("1.0") == [old] and old["versions"][str(program)].startswith("mine 1.0, sha256:")
    with pytest.warns(tilesat.InputWarning, match="by other code"):
        [new] = bench("1.1")
    report = tilesat.report(tmp_path / "log")
    assert report.runs == [new] and new["versions"][str(program)].startswith("mine 1.1, ")
    assert "has changed, so 1 of its runs are left out" in report.notes[0]


@pytest.mark.parametrize(("table", "title"), [("comparisons", "row / column"), ("growth", "rate")])
def test_a_table_with_nothing_to_say_has_its_header(table, title):
    lonely = tilesat.report([made_up("x", "a")])
    assert title in lonely.latex(table)
    assert title in lonely.markdown(table)
