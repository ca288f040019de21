import gzip
import itertools
import json
from collections import Counter
from random import Random

import pytest
from click.testing import CliRunner
from instances_for_tests import ask

import tilesat
from tilesat import Declined, InputError, InputWarning, load
from tilesat.cli.app import app
from tilesat.formats.dlx import parse_dlx
from tilesat.model import Count, Enumerate, Solve

#: The example in Knuth's "Dancing links", which has one solution.
KNUTH = "A B C D E F G\nC E F\nA D G\nB C F\nA D\nB G\nD E G\n"


@pytest.fixture
def knuth(tmp_path):
    (tmp_path / "knuth.dlx").write_text(KNUTH)
    return str(tmp_path / "knuth.dlx")


def drawn(random):
    """Return a problem's text, and its solutions as found by trying every set of options."""
    bounds = {
        name: random.choice([(1, 1), (1, 1), (0, 1), (2, 2), (0, 2), (1, 3)]) for name in "abc"
    }
    items = [n if b == (1, 1) else f"{b[0]}:{b[1]}|{n}" for n, b in bounds.items()] + [
        "|",
        "x",
        "y",
    ]
    options = [
        random.sample("abc", random.randint(1, 2)) + random.sample("xy", random.choice([0, 0, 1]))
        for _ in range(random.randrange(9))
    ]
    bounds |= dict.fromkeys("xy", (0, 1))
    solutions = set()
    for picks in itertools.product((False, True), repeat=len(options)):
        held = Counter(itertools.chain(*itertools.compress(options, picks)))
        if all(low <= held[name] <= high for name, (low, high) in bounds.items()):
            solutions.add(frozenset(str(j) for j, on in enumerate(picks, 1) if on))
    return "\n".join(map(" ".join, [items, *options])), solutions


@pytest.mark.parametrize("solver", ["auto", "dlx", "bitboard", "profile", "sat"])
def test_every_solution_is_found_once(solver):
    for text, solutions in map(drawn, map(Random, range(60))):
        problem = parse_dlx(text, "the text")
        assert ask(problem, Count(), solver, presolve=True).count == len(solutions)
        listed = [frozenset(tiling.uses()) for tiling in ask(problem, Enumerate(), solver)]
        assert (len(listed), set(listed)) == (len(solutions), solutions)


@pytest.mark.parametrize("solver", ["cpsat", "mip", "maxsat"])
def test_one_solution_is_found_if_there_is_any(solver):
    for text, solutions in map(drawn, map(Random, range(60, 100))):
        found = ask(parse_dlx(text, "the text"), Solve(), solver)
        assert (found.status == "tileable") == bool(solutions)


def test_a_problem_survives_its_own_export():
    for text, _ in map(drawn, map(Random, range(20))):
        problem = parse_dlx(text, "the text")
        assert parse_dlx(tilesat.export(problem, to="dlx"), "the export") == problem


def test_the_commands_name_the_options(knuth):
    def run(*words):
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    assert run("solve", knuth).startswith("exact cover: 7 items, 6 options\n\nC E F\nA D\nB G\n")
    assert json.loads(run("list", knuth, "--json"))["options"] == [[*"CEF"], [*"AD"], [*"BG"]]
    assert "c var 6 option 6" in run("export", knuth)
    assert "agree" in run("crosscheck", knuth, "--solver", "dlx", "--solver", "sat")


def test_bench_takes_the_files_of_a_folder(knuth, tmp_path):
    [run] = tilesat.bench(tmp_path, "dlx", question="count", timeout=60)
    assert (run["instance"], run["count"]) == ("knuth.dlx", "1")


def test_answers_are_checked(knuth):
    answer = tilesat.solve(knuth).to_json()
    assert tilesat.verify(knuth, answer)
    assert tilesat.solve(knuth)._repr_svg_() is None and not hasattr(load(knuth), "_repr_svg_")
    assert "item B is in 0" in tilesat.verify(knuth, {"tiling": answer["tiling"][:2]}).reason
    assert not tilesat.verify(knuth, {"format": 1, "kind": "area", "cells": [[0, 0]]})
    none = parse_dlx("a b c\na b\nb c\n", "the text")
    assert tilesat.verify(none, tilesat.solve(none, certify=True))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.DLX", KNUTH.replace("\n", "\r\n").encode("utf-16")),
        ("a.dlx", f"| note\n\n {KNUTH.replace(' ', chr(9))}  | the end".encode("utf-8-sig")),
        ("a.dlx.gz", gzip.compress(KNUTH.rstrip().encode(), mtime=0)),
    ],
)
def test_a_file_is_read_however_it_was_saved(knuth, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert load(tmp_path / name) == load(knuth)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a | x\na:R x\n", "line 2: 'a:R' gives a colour to a primary item"),
        ("a | x\na x:\n", "line 2: 'x:' has no colour after its colon"),
        ("a\n\nb\n", "line 3: 'b' is not in the line of items"),
        ("a a\n", "line 1: item a is listed twice"),
        ("a b\na a\n", "line 2: item a is listed twice"),
        ("a | 2|b\n", "cannot have a multiplicity"),
        ("3:2|a\n", "cannot be used 3 to 2 times"),
        ("a | b | c\n", r"'\|' is not an item"),
        ("| nothing\n", "no line of items"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_dlx(text, "the text")


def test_an_option_without_a_primary_item_is_left_out_with_a_note():
    with pytest.warns(InputWarning, match="line 3: the option has no primary item"):
        assert parse_dlx("a | x\na\nx\n", "the text").options == ((0,),)


@pytest.mark.parametrize(
    "call",
    [
        lambda path: tilesat.count(path, distinct="all"),
        lambda path: list(tilesat.tilings(path, distinct="all")),
        lambda path: tilesat.count(path, maximal=True),
        lambda path: tilesat.count(path, "I2"),
        lambda path: tilesat.count(path, rules="tatami"),
        lambda path: tilesat.count(path, solver="backtrack"),
        lambda path: tilesat.solve(path, solver="sat:formulation=edges"),
        lambda path: tilesat.optimize(path, goal="max-cover"),
        lambda path: tilesat.paths(path),
        lambda path: tilesat.draw(load(path), path + ".svg"),
    ],
)
def test_what_needs_geometry_is_refused(knuth, call):
    with pytest.raises((InputError, Declined), match=r"board|pieces"):
        call(knuth)


@pytest.mark.parametrize(
    "text", [KNUTH, "| a comment\np | s\np s\n", "alpha beta x\nalpha beta\nx\n"]
)
def test_an_exact_cover_is_not_taken_for_a_picture(text):
    assert load(text) == parse_dlx(text, "the text")
