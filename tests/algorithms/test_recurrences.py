"""Recurrences are minimal, and are not taken in by their first terms."""

import itertools

from flint import fmpz_mat
from hypothesis import given
from hypothesis import strategies as st

from tilesat.algorithms.frontier.transfer.recurrences import prove


def sequence(first, coefficients):
    terms = list(first)
    yield from terms
    while True:
        terms.append(sum(c * terms[-back] for back, c in enumerate(coefficients, 1)))
        yield terms[-1]


@given(st.lists(st.tuples(*[st.integers(-3, 3) | st.integers(-(10**30), 10**30)] * 2), max_size=6))
def test_the_length_is_the_rank_of_the_hankel_matrix(pairs):
    first, coefficients = [a for a, _ in pairs], [c for _, c in pairs]
    terms = list(itertools.islice(sequence(first, coefficients), 40))
    found = prove(iter(terms), len(pairs))
    assert found.start == fmpz_mat([terms[i : i + 8] for i in range(8)]).rank()
    rebuilt = sequence(terms[: found.start], found.coefficients)
    assert list(itertools.islice(rebuilt, 40)) == terms
    product = [
        sum(c * t for c, t in zip(found.denominator, terms[n::-1], strict=False)) for n in range(40)
    ]
    assert product == [*found.numerator, *[0] * (40 - len(found.numerator))]


def test_a_long_run_of_equal_terms_does_not_mislead():
    found = prove(itertools.cycle([1] * 99 + [2]), 100)
    assert found.coefficients == (0,) * 99 + (1,)
