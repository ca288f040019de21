import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tilesat import InputError
from tilesat.encodings.cnf import Cnf
from tilesat.formats.dimacs import clause_lines, header_line, parse_dimacs, read_solver_output

clause_lists = st.lists(st.lists(st.integers(-9, 9).filter(bool), max_size=4), max_size=6)
WORDS = [
    "p",
    "cnf",
    "c",
    "%",
    "0",
    "-0",
    "1",
    "-2",
    "+3",
    "s",
    "v",
    "SAT",
    "x1",
    "9" * 5000,
    "\u0663",
]
soup = st.lists(st.sampled_from([*WORDS, "\n", "p cnf 3 2\n"]) | st.text(max_size=3)).map(" ".join)


@given(clause_lists, st.data())
def test_layout_and_comments_do_not_matter(clauses, data):
    gaps = st.sampled_from(
        [" ", "\t", "\n", "\r\n", "\n\n", "\nc 1 0\n", " c 2 0\n", "\ncomment\n"]
    )
    body = "".join(f"{x}{data.draw(gaps)}" for clause in clauses for x in [*clause, 0])
    ending = data.draw(st.sampled_from(["", "\n%\n0\n\n"]))
    assert parse_dimacs(f"c p cnf 1 1\np  cnf 9\t{len(clauses)} \n{body}{ending}") == (9, clauses)


@given(clause_lists)
def test_what_is_written_is_read_back(clauses):
    cnf = Cnf(9)
    for clause in clauses:
        cnf.add(clause)
    assert parse_dimacs(header_line(cnf) + "".join(clause_lines(cnf))) == (9, clauses)


def test_the_last_clause_may_lack_its_zero():
    assert parse_dimacs("p cnf 2 2\n1 0\n-1 2").clauses == [[1], [-1, 2]]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "found nothing"),
        ("1 2 0", "line 1: expected 'p cnf"),
        ("p wcnf 2 1\n5 1 0", "expected 'p cnf"),
        ("p cnf 2 2\n1 2 0", "promises 2 clauses, but there are 1"),
        ("p cnf 2 1\n1 0 2 0", "promises 1 clauses, but there are 2"),
        ("p cnf 2 1\n\n1 3 0", "line 3: variable 3 is beyond"),
        ("p cnf 2 1\nx1 2 0", "line 2: 'x1' is not a literal"),
        ("p cnf 20 1\n1_0 0", "'1_0' is not a literal"),
    ],
)
def test_doubtful_formulas_are_refused_with_the_place(text, reason):
    with pytest.raises(InputError, match=reason):
        parse_dimacs(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c 5\n7\ns SATISFIABLE\nv 1\nv -2 0\nc done", (True, [1, -2])),
        ("s SATISFIABLE\nv 0\n", (True, [])),
        ("s SATISFIABLE\n", (True, None)),
        ("SAT\n-1 2 0\n", (True, [-1, 2])),
        ("s OPTIMUM FOUND\nv -x1 x2\n", (True, [-1, 2])),
        ("1 -2\n3\n", (None, [1, -2, 3])),
        ("s UNSATISFIABLE\n", (False, None)),
        ("s UNKNOWN\n", (None, None)),
        ("INDET\n", (None, None)),
    ],
)
def test_solver_output_in_each_dialect(text, expected):
    assert read_solver_output(text) == expected


@pytest.mark.parametrize("text", ["s SATISFIABLE\ns UNSATISFIABLE", "v 1 two 0"])
def test_garbled_output_is_refused(text):
    with pytest.raises(InputError):
        read_solver_output(text)


@settings(max_examples=300)
@given(soup)
def test_any_text_is_read_consistently_or_refused(text):
    with contextlib.suppress(InputError):
        n, clauses = parse_dimacs(text)
        assert all(0 < abs(x) <= n for clause in clauses for x in clause)
    with contextlib.suppress(InputError):
        assert 0 not in (read_solver_output(text).model or ())
