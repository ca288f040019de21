"""Find the linear recurrence of a sequence, modulo a prime or over the integers.

A recurrence is a monic polynomial ``f``, listed constant term first, such that the sum of
``f[i] * a(n + i)`` is zero for every ``n``. Berlekamp and Massey's algorithm, here FLINT's, finds
the shortest from twice as many terms as its degree.
"""

import itertools
from collections.abc import Iterator, Sequence

from flint import fmpz_mod_poly_ctx, fmpz_poly

from tilesat.algorithms.residues import primes_below, remainder_step
from tilesat.model.series import Recurrence

#: How many terms must bear a recurrence out before it is worth a closer look.
_MARGIN = 16
#: A sequence of integers is first looked at modulo this.
_LARGE_PRIME = next(primes_below(1 << 62))


def _shortest(terms: Sequence[int], prime: int) -> list[int]:
    found = fmpz_mod_poly_ctx(prime).minpoly([term % prime for term in terms])
    return list(map(int, found.coeffs()))


def _holds(f: Sequence[int], terms: Sequence[int]) -> bool:
    """Say whether some terms obey a recurrence over the integers."""
    # From the degree of f on, each coefficient of this product is a sum that f says is zero.
    residual = fmpz_poly(list(terms)).mul_low(fmpz_poly(list(f[::-1])), len(terms))
    return bool(residual.degree() < len(f) - 1)


def _shortest_exact(terms: Sequence[int]) -> list[int] | None:
    """Return the shortest integer recurrence of some terms, or ``None`` if they are too few.

    An integer recurrence holds modulo every prime, so none is shorter than the longest found
    modulo a prime. Its coefficients come from those primes by the Chinese remainder theorem.
    """
    f: list[int] = []
    product = 1
    # By Cramer's rule, no coefficient outgrows a determinant whose entries are terms.
    largest = max(map(abs, terms), default=0)
    most_bits = len(terms) * (largest * len(terms)).bit_length() + 128
    for prime in primes_below(1 << 62):
        residues = _shortest(terms, prime)
        degree = len(residues) - 1
        if 2 * degree > len(terms) or product.bit_length() > most_bits:
            break
        if len(residues) < len(f):  # This prime is unlucky.
            continue
        if len(residues) > len(f):  # All the primes before it were.
            f = [0] * len(residues)
            product = 1
        before = f
        f = remainder_step(before, product, residues, prime)
        product *= prime
        if f == before:  # One more prime changed nothing, so the coefficients are likely complete.
            return f if _holds(f, terms) else None
    return None


def guess(
    source: Iterator[int], bound: int, prime: int | None = None, at_least: int = 0
) -> list[int]:
    """Return a sequence's likely recurrence, reading few terms more than it takes.

    The sequence is known to obey a recurrence of degree ``bound``, so the guess is certain once it
    rests on ``2 * bound`` terms. It reads no more than that, and otherwise ``at_least`` terms or
    more. Without a ``prime`` the recurrence is over the integers.
    """
    terms: list[int] = []
    while True:
        wanted = min(2 * bound, max(at_least, len(terms) * 5 // 4 + 2 * _MARGIN))
        terms += itertools.islice(source, wanted - len(terms))
        f = _shortest(terms, prime or _LARGE_PRIME)
        is_certain = len(terms) == 2 * bound
        is_borne_out = 2 * len(f) + _MARGIN <= len(terms)
        if is_certain or is_borne_out:
            found = f if prime else _shortest_exact(terms)
            if found is not None:
                return found
        if is_certain:
            raise ArithmeticError(f"the sequence has no recurrence of order {bound}")


def prove(source: Iterator[int], bound: int) -> Recurrence:
    """Return the minimal recurrence of a sequence that is known to obey one of degree ``bound``.

    The amounts by which a candidate fails at ``n = 0, 1, ...`` obey that unknown recurrence too.
    So if the first ``bound`` of them are zero, all are.
    """
    for_check, for_guess, for_retry = itertools.tee(source, 3)
    f = guess(for_guess, bound)
    terms = list(itertools.islice(for_check, bound + len(f) - 1))
    if not _holds(f, terms):  # The first terms misled. Twice the bound cannot.
        terms = list(itertools.islice(for_retry, 2 * bound))
        f = guess(iter(terms), bound, at_least=len(terms))
    # The sequence's generating function is numerator / denominator.
    denominator = fmpz_poly(f[::-1])
    numerator = denominator.mul_low(fmpz_poly(terms), len(f) - 1)
    coefficients = tuple(-int(c) for c in denominator.coeffs()[1:])
    return Recurrence(coefficients, tuple(map(int, numerator.coeffs())), bound)
