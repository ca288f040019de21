import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tilesat
from tilesat.experiments import Record, read_runs

pytestmark = pytest.mark.filterwarnings("ignore:.*unfinished run")

#: Written by the first release. It must open for ever: never change it.
SAMPLE = Path(__file__).parents[2] / "samples" / "runs-format-1.jsonl"
LINES = SAMPLE.read_bytes().splitlines(keepends=True)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("logs") / "runs.jsonl"


def test_the_first_format_opens():
    report = tilesat.report(SAMPLE)
    assert [(score.solver, score.solved, score.unsolved) for score in report.ranking] == [
        ("sat:glucose4", 2, {"timeout": 1}),
        ("dimacs:cadical", 0, {"declined": 3}),
    ]
    assert [run["count"] for run in report.runs if run["count"]] == ["36", "0"]


def test_pandas_takes_the_records_and_the_file():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(read_runs(SAMPLE))
    assert list(frame.columns) == list(Record.__annotations__)
    assert frame.seconds.dtype == float and frame["count"].dropna().tolist() == ["36", "0"]
    assert pandas.read_json(SAMPLE, lines=True).solver.tolist() == frame.solver.tolist()
    chosen = frame[frame.cells < 100].to_dict("records")
    assert [(score.solved, score.tasks) for score in tilesat.report(chosen).ranking] == [
        (2, 2),
        (0, 2),
    ]


@given(st.integers(0, len(LINES[1]) - 1), st.sampled_from([b"", b"\n", b"\0" * 99]))
def test_a_log_torn_anywhere_can_be_joined_to_another(log, cut, joint):
    log.write_bytes(LINES[0] + LINES[1][:cut] + joint + LINES[2])
    first, second, third, *_ = read_runs(SAMPLE)
    whole = cut == len(LINES[1]) - 1
    assert read_runs(log) == ([first, second, third] if whole else [first, third])


def test_a_torn_line_is_mentioned(log):
    log.write_bytes(LINES[0] + LINES[1][:50])
    with pytest.warns(UserWarning, match="unfinished run on line 2"):
        read_runs(log)


@pytest.mark.parametrize(
    "resaved",
    [gzip.compress, lambda data: data.decode().replace("\n", "\r\n").encode("utf-16")],
)
def test_a_resaved_log_is_read_but_not_appended_to(log, resaved):
    log.write_bytes(data := resaved(SAMPLE.read_bytes()))
    assert read_runs(log) == read_runs(SAMPLE)
    with pytest.raises(tilesat.InputError, match="plain UTF-8"):
        tilesat.bench("3x3", "sat", timeout=9, output=log)
    assert log.read_bytes() == data


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("my notes", "line 1: this is not a run"),
        ('{"format": 1, "board": {"size": [2, 2]}}', "needs the key 'instance'"),
        ('{\n "format": 1\n}', "line 2: this is not a run"),
        ('{"format": 2}', "format 2"),
        ("[" * 100_000, "not a run"),
        (LINES[0].decode().strip() + ",", "line 1: this is not a run"),
    ],
    ids=range(6),
)
def test_another_kind_of_file_is_refused_and_left_alone(log, text, message):
    log.write_text(text)
    with pytest.raises(tilesat.InputError, match=message):
        tilesat.bench("3x3", "sat", timeout=9, output=log)
    assert log.read_text() == text


def opens_or_is_refused(log):
    try:
        report = tilesat.report(log)
    except tilesat.InputError as error:
        assert f"{log.name}" in str(error)
    else:
        assert all(0 <= score.par2 <= 2 * report.timeout for score in report.ranking)
        assert str(report).encode() and report.latex("runs") and report.markdown("instances")
        report.save(log.with_suffix(".csv"), table="runs")


@given(st.integers(0, len(LINES[0])), st.integers(0, 9), st.binary(max_size=4))
def test_damaged_bytes(log, at, length, junk):
    log.write_bytes(LINES[0][:at] + junk + LINES[0][at + length :] + b"".join(LINES[1:]))
    opens_or_is_refused(log)


@pytest.mark.parametrize("field", Record.__annotations__)
def test_odd_values(log, field):
    odd = (
        None,
        True,
        -1,
        0,
        1e-320,
        10**400,
        float("nan"),
        float("inf"),
        "",
        "\ud800",
        [],
        {"a": []},
    )
    for value in odd:
        line = json.dumps(json.loads(LINES[0]) | {field: value})
        log.write_bytes(line.encode() + b"\n" + b"".join(LINES))
        opens_or_is_refused(log)
