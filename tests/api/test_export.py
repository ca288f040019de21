import gzip
import json
import lzma
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
import reference
from hypothesis import example, given
from hypothesis import strategies as st
from pysat.formula import CNF
from pysat.solvers import Solver

import tilesat
from tilesat import Board, InputError, Instance, Piece, Tiling, WrongAnswer, export, read_model
from tilesat.cover.placing import placements
from tilesat.encodings.cardinality import ENCODINGS
from tilesat.encodings.recipe import Recipe

SHAPES = {"I1": [(0, 0)], "I2": [(0, 0), (0, 1)], "a hook|\n": [(0, 0), (0, 1), (1, 0)]}
SUPPLIES = [(0, None), (0, None), (0, 0), (0, 1), (1, 1), (2, 2), (1, 3), (2, None), (9, None)]
PLACED = Instance(
    Board((2, 3)), [Piece("I2", SHAPES["I2"], 3, 3)], Tiling([("I2", [(0, 0), (1, 0)])])
)


@st.composite
def instances(draw):
    grid = draw(st.lists(st.sampled_from([1, 1, 1, 0, 2]), min_size=6, max_size=6))
    names = draw(st.lists(st.sampled_from(list(SHAPES)), min_size=1, unique=True))
    pieces = [Piece(name, SHAPES[name], *draw(st.sampled_from(SUPPLIES))) for name in names]
    wrap = draw(st.sampled_from([(), (1,)]))
    return Instance(Board.from_grid([grid[:3], grid[3:]], wrap), pieces)


def choices(n, constraints, chosen=frozenset(), at=1):
    """Yield the subsets of 1..n that hold from `low` to `high` of each constraint's members."""
    for members, low, high in constraints:
        used = len(members & chosen)
        if used > high or used + sum(x >= at for x in members) < low:
            return
    if at > n:
        yield chosen
    else:
        yield from choices(n, constraints, chosen, at + 1)
        yield from choices(n, constraints, chosen | {at}, at + 1)


def legend(text):
    """Return the placement of each variable, as the comments give it."""
    return {
        int(number): (
            json.loads(name),
            frozenset(tuple(map(int, c.split(","))) for c in at.split()),
        )
        for number, name, at in re.findall(r'^[c*] var (\d+) (".*") (.*)$', text, re.M)
    }


def projected_models(text):
    shown = [int(x) for row in re.findall(r"^c p show(.*) 0$", text, re.M) for x in row.split()]
    if text.startswith("c t mc\n"):  # All variables count.
        shown = range(1, int(re.search(r"^p cnf (\d+)", text, re.M)[1]) + 1)
    with Solver(name="minisat22") as solver:
        for clause in CNF(from_string=text).clauses:
            solver.add_clause(clause)
        while solver.solve():
            model = set(solver.get_model())
            yield [x for x in shown if x in model]
            solver.add_clause([-x if x in model else x for x in shown])


@given(instances(), st.sampled_from(ENCODINGS), st.none() | st.integers(0, 9))
@example(PLACED, "pairwise", None)
def test_dimacs_models_are_the_tilings(instance, encoding, shuffle):
    text = export(instance, encoding=encoding, shuffle=shuffle)
    header, *rows = [line.split() for line in text.splitlines() if line[0] != "c"]
    assert int(header[3]) == len(rows)
    assert all(len({abs(int(x)) for x in row}) == len(row) for row in rows)
    assert int(header[2]) >= max((abs(int(x)) for row in rows for x in row), default=0)
    meaning, found = legend(text), []
    for model in projected_models(text):
        found.append(reference.as_set(instance.placed) | {meaning[x] for x in model})
        assert reference.as_set(read_model(instance, model, shuffle=shuffle).tiling) == found[-1]
    expected = reference.packings(instance)
    assert (len(found), set(found)) == (len(expected), set(expected))


@given(instances())
def test_opb_solutions_are_the_tilings(instance):
    text = export(instance, to="opb")
    header = r"\* #variable= (\d+) #constraint= (\d+) #equal= (\d+) intsize= (\d+)\n"
    n, m, equalities, bits = map(int, re.match(header, text).groups())
    assert equalities == len(re.findall(r" = -?\d+ ;$", text, re.M))
    constraints = []
    for line in text.splitlines()[-m:] if m else ():
        terms, relation, bound = re.fullmatch(r"((?:[+-]1 x\d+ )+)(>?=) (-?\d+) ;", line).groups()
        bound = int(bound)
        assert terms.count("x") + abs(bound) < 2**bits
        limits = (0, -bound) if terms[0] == "-" else (bound, bound if relation == "=" else n)
        constraints.append(({int(x) for x in re.findall(r"x(\d+)", terms)}, *limits))
    meaning = legend(text)
    found = [frozenset(meaning[x] for x in chosen) for chosen in choices(n, constraints)]
    expected = reference.packings(instance)
    assert (len(found), set(found)) == (len(expected), set(expected))


@given(instances())
@example(Instance(Board((0, 0)), []))
def test_dlx_has_one_solution_for_each_tiling(instance):
    text = export(instance, to="dlx")
    items, *options = [line.split() for line in text.splitlines() if line[0] != "|"]
    split = [*items, "|"].index("|")
    bounds = dict.fromkeys(items[split + 1 :], (0, 1))
    for item in items[:split]:
        low, high, name = re.fullmatch(r"(?:(\d+):([1-9]\d*)\|)?([^:|]{1,8})", item).groups("1")
        bounds[name] = int(low), int(high)
    assert all({*option} <= {*bounds} and {*option} - {*items[split:]} for option in options)
    constraints = [
        ({j for j, option in enumerate(options, 1) if name in option}, *bounds[name])
        for name in bounds
    ]
    assert len(list(choices(len(options), constraints))) == len(reference.packings(instance))


def test_dlx_names_fit_in_eight_bytes_on_long_boards():
    items = export("1x1x10001", "I1", to="dlx").splitlines()[3].split()
    assert len(set(items)) == 10001
    assert max(map(len, items)) <= 8


@pytest.mark.parametrize("encoding", ["pairwise", "totalizer"])
def test_unshuffled_clauses_are_those_that_certificates_refer_to(encoding):
    cnf = Recipe(encoding=encoding).cnf(placements(PLACED.after(PLACED.placed)))
    assert CNF(from_string=export(PLACED, encoding=encoding)).clauses == list(cnf.clauses())


def test_a_shuffle_depends_on_its_seed_alone():
    def clauses(seed):
        return export("6x6", shuffle=seed).partition("p cnf")[2]

    assert clauses(1) == clauses(1)
    assert len({clauses(None), clauses(0), clauses(1)}) == 3


def test_comments_name_the_family_and_precede_the_header():
    instance = replace(tilesat.generate("planted", 9, 4), name="two\nlines")
    comments, _, formula = export(instance, projection="ind").partition("p cnf")
    assert {'c family "planted"', "c seed 4", "c encoding pairwise"} <= set(comments.splitlines())
    assert all(line.startswith("c ") for line in comments.splitlines())
    assert ("c ind 1 2" in comments, "show" in comments, "c" in formula) == (True, False, False)


@pytest.mark.parametrize(("ending", "library"), [("gz", gzip), ("xz", lzma)])
def test_the_ending_chooses_a_compression(tmp_path, ending, library):
    text = export("3x3", path=tmp_path / f"a.cnf.{ending}")
    assert library.decompress((tmp_path / f"a.cnf.{ending}").read_bytes()).decode() == text


@pytest.mark.skipif(not shutil.which("cadical"), reason="needs the program cadical")
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_cadical_reads_the_file_strictly_and_its_model_comes_back(tmp_path, encoding):
    def cadical(instance):
        export(instance, path=tmp_path / "a.cnf", encoding=encoding, shuffle=7)
        with (tmp_path / "model").open("w") as output:
            return subprocess.call(["cadical", "--strict", tmp_path / "a.cnf"], stdout=output)

    instance = tilesat.load("4x5", "L4:1,I2:0-2,I3")
    assert cadical(instance) == 10
    assert read_model(instance, tmp_path / "model", shuffle=7).tiling.area == 20
    assert cadical(tilesat.generate("chessboard", 6)) == 20
    with pytest.raises(InputError, match="says unsatisfiable"):
        read_model(instance, tmp_path / "model")


def test_a_model_that_is_no_tiling_is_rejected():
    with pytest.raises(WrongAnswer, match="not covered"):
        read_model("2x2", [1], "I2")
    with pytest.raises(InputError, match="both true and false"):
        read_model("2x2", [1, 2, -2], "I2")


@pytest.mark.parametrize(
    "options",
    [
        {"to": "mps"},
        {"goal": "max-cover"},
        {"encoding": "native"},
        {"encoding": "best"},
        {"to": "opb", "shuffle": 0},
        {"projection": "all"},
    ],
)
def test_options_that_cannot_be_honoured_are_refused(options):
    with pytest.raises(InputError):
        export("3x3", **options)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_competitions_rules_for_dimacs(encoding):
    lines = export("4x5", "L4:1,I2:2-3,I3", encoding=encoding).splitlines()
    [shown] = [line.split()[3:] for line in lines if line.startswith("c p show")]
    assert lines[0] == "c t pmc" and shown == [*map(str, range(1, len(shown))), "0"]
    clauses = [line.split() for line in lines if line[0] not in "cp"]
    assert all(len({x.lstrip("-") for x in clause}) == len(clause) for clause in clauses)


@pytest.mark.skipif(not shutil.which("clasp"), reason="needs the program clasp")
@pytest.mark.parametrize("to", ["opb", "dimacs"])
def test_clasp_counts_the_tilings(to):
    text = export("4x4", "I2,L3:2" if to == "opb" else "I2", to=to, short_header=to == "opb")
    printed = subprocess.run(
        ["clasp", "0", "-q"], input=text, capture_output=True, text=True
    ).stdout
    expected = reference.packings(tilesat.load("4x4", "I2,L3:2" if to == "opb" else "I2"))
    assert int(re.search(r"Models *: (\d+)", printed)[1]) == len(expected)


def test_no_long_comment_stands_before_the_header():
    """lrat-check reads those into a buffer of 1,024 bytes."""
    before, _, after = export("30x30", encoding="seqcounter").partition("\np cnf ")
    assert max(map(len, before.splitlines())) < 1024
    assert "c p show 1 2 3" in after
