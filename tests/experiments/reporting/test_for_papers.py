"""Matrices, formulas, distributions over seeds, progress, data frames and ASlib."""

import csv
import io
import xml.etree.ElementTree as ET
from typing import get_args

import numpy as np
import pandas
import pytest
import yaml
from scipy.io import arff
from stunts import made_up

import tilesat
from tilesat.cli.commands import experiments as commands
from tilesat.experiments.reporting.presenting import PlotName, TableName


def two_families(**more):
    """`a` takes 1 s on the red instances and fails on the blue ones. `b` always takes 2 s."""
    return [
        made_up(f"{family}{n}", solver, result, family=family, **more)
        for family, results in {"red": (1.0, 2.0), "blue": ("timeout", 2.0)}.items()
        for n in range(10)
        for solver, result in zip("ab", results, strict=True)
    ]


def cells_of(markdown):
    header, _, *rows = markdown.splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in (header, *rows)]


def test_the_command_offers_every_table_and_plot():
    assert (get_args(TableName), get_args(PlotName)) == (commands._TABLES, commands._PLOTS)


def test_families_are_a_matrix(tmp_path):
    report = tilesat.report(two_families())
    assert cells_of(report.markdown("families")) == [
        ["PAR-2 (solved)", "blue", "red"],
        ["b", "2.00 (10/10)", "2.00 (10/10)"],
        ["a", "20.0 (0/10)", "1.00 (10/10)"],
    ]
    assert r"a & 20.0 & (0/10) & \fontseries{b}\selectfont 1.00 &" in report.latex("families")
    report.save(tmp_path / "a.csv", table="families")
    frame = pandas.read_csv(tmp_path / "a.csv", index_col=0)
    assert frame.loc["a", ["blue", "blue solved", "blue of", "red"]].tolist() == [20, 0, 10, 1]


def test_so_are_pairs(tmp_path):
    report = tilesat.report(two_families())
    [pair] = report.comparisons
    header, first, second = cells_of(report.markdown("comparisons"))
    assert header == ["row / column", "b", "a"]
    assert first[2] == r"0.19 \[0.13, 0.35\]" and second[1] == f"p = {pair.p:.2g}"
    report.save(tmp_path / "a.csv", table="comparisons")
    frame = pandas.read_csv(tmp_path / "a.csv", index_col=0)
    low, high = pair.interval
    expected = [10.5 / 2, 1 / high, 1 / low, pair.p]
    assert frame.loc["a", ["b", "b low", "b high", "b p"]].tolist() == pytest.approx(expected)


def test_only_some_strategies_families_or_instances():
    def scores(only, **more):
        ranking = tilesat.report(two_families(), only=only, **more).ranking
        return [(score.solver, score.tasks, score.par2) for score in ranking]

    assert scores("a") == [("a", 20, 10.5)]
    assert scores(["red"]) == [("a", 10, 1), ("b", 10, 2)]
    assert scores(["a", "red", "blue3"]) == [("a", 11, 30 / 11)]
    assert scores(["A", "red"], labels={"a": "A", "red": "Red"}) == [("A", 10, 1)]
    with pytest.raises(tilesat.InputError, match="is called 'green'; the runs have a; b; blue"):
        scores("green")


def test_a_strategy_that_is_left_out_still_refutes():
    runs = [made_up("x", "liar", status="untileable"), made_up("x", "honest")]
    assert tilesat.report(runs, only="liar").ranking[0].unsolved == {"wrong": 1}


def test_formulas_only_on_request_and_only_in_the_user_s_own_words(tmp_path):
    runs = [made_up("x", "a"), made_up("x", r"$\input{x}$")]
    labels = {"a": r"width $\leq 2$ & more"}
    assert r"width \$\textbackslash{}leq" in tilesat.report(runs, labels=labels).latex()
    report = tilesat.report(runs, labels=labels, math=True)
    assert r"$\leq 2$" in report.latex() and r"\& more" in report.latex()
    assert r"\input" not in report.latex()
    report.save(tmp_path / "a.svg", title=r"$\alpha$")
    words = "".join(ET.parse(tmp_path / "a.svg").getroot().itertext())
    assert "≤" in words and "\N{GREEK SMALL LETTER ALPHA}" in words and r"$\input{x}$" in words
    for title, message in (r"$\nonsense$", "cannot set"), ("$1", "do not pair up"):
        with pytest.raises(tilesat.InputError, match=message):
            report.figure(title=title)


def test_the_distribution_over_seeds_is_kaplan_and_meier_s():
    endings = [(1.0, {}), ("memout", {"seconds": 2.0}), (3.0, {}), ("timeout", {})]
    runs = [made_up("x", "a", result, seed=n, **more) for n, (result, more) in enumerate(endings)]
    curve, ticks = tilesat.report(runs).figure("ecdf").axes[0].lines
    # After the memory ran out, two runs share the remaining 3/4.
    assert curve.get_xydata()[1:].tolist() == [[1, 0.25], [2, 0.25], [3, 0.625], [10, 0.625]]
    early, at_the_limit = ticks.get_xdata()
    assert early == 2 and at_the_limit > 10


def test_the_progress_plot_shows_what_was_logged():
    asked = {"question": "optimize", "goal": "max-cover", "lower": 8, "upper": 9}
    logged = {"lower": [[1, 5], [2, 8]], "upper": [[0.5, 9]], "conflicts": [[4, 70]]}
    report = tilesat.report([made_up("x", "a", "timeout", progress=logged, **asked)])
    bounds, conflicts = report.figure("progress").axes
    assert [line.get_xydata().tolist() for line in (*bounds.lines, *conflicts.lines)] == [
        [[1, 5], [2, 8], [10, 8]], [[0.5, 9], [10, 9]], [[0, 0], [4, 70]]
    ]  # fmt: skip
    with pytest.raises(tilesat.InputError, match="no run has logged its progress"):
        tilesat.report(two_families()).figure("progress")


def positions(lines):
    in_pixels = [line.get_transform().transform(line.get_xydata()) for line in lines]
    return [tuple(point) for points in in_pixels for point in points.round(1)]


def test_markers_of_runs_that_were_cut_off_do_not_hide_each_other():
    runs = [made_up(f"i{n}", solver, "timeout") for n in range(10) for solver in "abc"]
    report = tilesat.report(runs)
    for plot, marker, n_markers in ("scatter", "x", 10), ("size", "^", 3), ("feature", "^", 30):
        lines = [each for each in report.figure(plot).axes[0].lines if each.get_marker() == marker]
        assert len(set(positions(lines))) == n_markers


def test_the_phase_plot_overlays_sizes_with_error_bars():
    runs = [
        made_up(f"{size} {heat} {n}", "a", 0.5 + n / 10, size=size, parameters={"heat": heat})
        | {"status": "tileable" if n < size / heat else "untileable"}
        for size in (10, 20)
        for heat in (1, 2)
        for n in range(20)
    ]
    above, below = tilesat.report(runs).figure("phase").axes
    assert [list(line.get_ydata()) for line in above.lines] == [[0.5, 0.25], [1, 0.5]]
    # The published intervals: Wilson's for 10 of 20, and the 6th and 15th of 20 for a median.
    assert above.collections[1].get_segments()[0][:, 1] == pytest.approx([0.299, 0.701], abs=1e-3)
    assert below.collections[0].get_segments()[0][:, 1] == pytest.approx([1.0, 1.9])


def test_a_data_frame_is_taken_as_it_is(tmp_path):
    log = tmp_path / "runs.jsonl"
    asked = {"pieces": "I2", "question": "count", "conflicts": 200, "output": log}
    runs = tilesat.bench(["4x4", "8x8"], "sat:{glucose4,minisat22}", **asked)
    frame = pandas.DataFrame(runs)
    for other in (
        frame,
        frame.convert_dtypes(),
        pandas.read_json(log, lines=True, precise_float=True),
    ):
        assert tilesat.report(other).to_json() == tilesat.report(log).to_json()
    assert tilesat.report(frame[frame.instance == "4x4"]).ranking[0].tasks == 1


def arff_rows(path):
    """Return a file's rows by SciPy's reader, which takes strings only as a list of choices."""
    text = path.read_text()
    rows = list(csv.reader(text.partition("@DATA\n")[2].splitlines()))
    for name, column in ("instance_id", 0), ("algorithm", 2):
        if f"{name} STRING" in text:
            choices = ",".join({row[column] for row in rows})
            text = text.replace(f"{name} STRING", f"{name} {{{choices}}}")
    data, _ = arff.loadarff(io.StringIO(text))
    return pandas.DataFrame(data).map(lambda x: x.decode() if isinstance(x, bytes) else x)


def test_an_aslib_scenario(tmp_path):
    runs = two_families(seed=4) + two_families(seed=9)
    rows = [
        {"instance": "", "digest": f"red{n}", "family": "", "seconds": {"probe": 0.5}}
        | {
            "features": {"a, b": n} | ({"rare": 1} if n else {}),
            "groups": {"probe": ["a, b", "rare"]},
        }
        for n in range(10)
    ]
    labels = {"a": "it's: {a}, é", "b": "it's: {a}; é"}
    tilesat.report(runs, features=rows, labels=labels).save_aslib(tmp_path / "my study")
    files = {path.stem: arff_rows(path) for path in (tmp_path / "my study").glob("*.arff")}
    description = yaml.safe_load((tmp_path / "my study/description.txt").read_text())
    algorithms = {
        own["configuration"]: name for name, own in description["metainfo_algorithms"].items()
    }
    performance = files["algorithm_runs"]
    assert len(performance.drop_duplicates(["instance_id", "repetition", "algorithm"])) == 80
    assert set(performance.repetition) == {1, 2} and description["algorithm_cutoff_time"] == 10
    by_a = performance[performance.algorithm == algorithms[labels["a"]]]
    assert set(zip(by_a.runtime, by_a.runstatus, strict=True)) == {(1, "ok"), (10, "timeout")}
    for step, own in description["feature_steps"].items():
        is_known = files["feature_values"][own["provides"]].notna()
        assert is_known.eq(files["feature_runstatus"][step] == "ok", axis=0).all(axis=None)
    assert np.sum(files["feature_costs"][description["default_steps"]].to_numpy()) == 5
    assert set(files["cv"].fold) == set(range(1, 11))
    assert set(files["ground_truth"].SATUNSAT) == {"SAT"}


def test_a_scenario_is_about_one_question(tmp_path):
    counted = made_up("i", "a", 1.0, question="count", status="counted", count="3")
    runs = [made_up("i", "a", 1.0), counted]
    with pytest.raises(tilesat.InputError, match="the runs ask count, solve"):
        tilesat.report(runs).save_aslib(tmp_path / "scenario")


def test_an_optimum_without_an_earlier_packing_was_found_at_the_end():
    asked = {"question": "optimize", "goal": "max-cover", "status": "optimal", "value": 4}
    early = made_up("i", "early", 3.0, stats={"seconds_to_best": 0.5}, **asked)
    report = tilesat.report([early, made_up("i", "late", 2.0, **asked)], metric="seconds_to_best")
    assert [(each.solver, each.par2) for each in report.ranking] == [("early", 0.5), ("late", 2.0)]


def test_a_character_that_pdflatex_lacks_is_noted():
    with pytest.warns(tilesat.InputWarning, match="pdflatex may have no '\u03bb'"):
        tilesat.report(two_families(), labels={"a": "\u03bb = 4"}).latex()
