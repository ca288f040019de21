"""Cross any number of equal columns at once.

If ``f`` is monic and ``f(T) v = 0``, then ``T^n v = r(T) v``, where ``r`` is ``x^n`` modulo ``f``.
That takes ``log n`` products of polynomials, and needs no division, so any modulus will do.

``f`` is built up factor by factor, as in Wiedemann's method. Project the vectors ``T^i w`` on a
random direction, guess the recurrence ``g`` of those numbers, and go on with ``g(T) w`` in place of
``w``, until that is zero. Modulo a prime ``p``, a good guess makes ``w`` divisible by one more
``p``, so a composite modulus takes one round for each of its prime factors. The loop ends only
when ``f(T) v`` has been worked out and is zero: chance decides the time, never the answer.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpz, fmpz_mod_poly_ctx, fmpz_poly

from tilesat.algorithms.frontier.transfer.circuit import Circuit
from tilesat.algorithms.frontier.transfer.recurrences import guess
from tilesat.errors import Declined
from tilesat.model.arrays import Array
from tilesat.runtime.run import Run

#: With more prime factors than this, one round over the integers is cheaper than one for each.
_MOST_ROUNDS = 24
#: An exact count may have so many digits.
_MOST_DIGITS = 10**7
#: All coefficients of ``r`` together may have so many.
_MOST_DIGITS_IN_ALL = 5 * 10**8
#: Numbers need so many bits before exponential growth can be told from polynomial growth.
_BITS_TO_JUDGE_GROWTH = 4_000
#: A run of so many columns is too short to seek ``f`` for.
_SHORT = 64
#: A longer run than this is first checked for the digits that it would need.
_LONG = 10**5
#: The bits in each entry of a random direction.
_DIRECTION_BITS = 12
#: Up to this modulus, the product of two residues fits in a word.
_MOST_WORD_MODULUS = 1 << 31


class _NotWorthIt(Exception):
    """The search for ``f`` has cost about as much as crossing the columns one by one."""


class Powers:
    """Applies powers of one circuit. What it learns of ``f`` serves every later call."""

    def __init__(self, circuit: Circuit, run: Run) -> None:
        self.circuit = circuit
        self._run = run
        mod = circuit.mod
        self._ring = fmpz_poly if mod is None else fmpz_mod_poly_ctx(mod)
        self._f = self._ring([1])
        self._primes = _round_primes(circuit)
        self._random = np.random.default_rng(run.seed)
        #: How many more columns the search for ``f`` may cross.
        self._budget = math.inf

    def advance(self, vector: Array, columns: int) -> Array:
        """Return ``T^columns`` times a vector."""
        remainder = self._remainder(vector, columns)
        if remainder is None:
            return self._walk(vector, columns)
        return self._horner(remainder, vector)

    def total(self, vector: Array, columns: int, weights: Array) -> int:
        """Return the weighted sum of the entries of `advance`, with far less work on big counts."""
        remainder = self._remainder(vector, columns)
        if remainder is None:
            return dot(weights, self._walk(vector, columns))
        terms = (dot(weights, later) for later in self.orbit(vector))
        return int(sum(fmpz(c) * term for c, term in zip(remainder, terms, strict=False)))

    def orbit(self, vector: Array, *, exact: bool = False) -> Iterator[Array]:
        """Yield a vector, and what it is after each further column."""
        apply = self.circuit.apply_exactly if exact else self.circuit.apply
        while True:
            yield vector
            self._spend()
            vector = apply(vector)

    def _spend(self) -> None:
        self._budget -= 1
        if self._budget < 0:
            raise _NotWorthIt

    def _walk(self, vector: Array, columns: int) -> Array:
        for column in range(columns):
            self._run.progress("crossing columns", column / columns)
            vector = self.circuit.apply(vector)
        return vector

    def _remainder(self, vector: Array, columns: int) -> list[int] | None:
        """Return ``r``, or ``None`` if the columns are better crossed one by one."""
        if columns <= max(_SHORT, 2 * self._f.degree()):
            return None
        if self.circuit.mod is None and columns > _LONG:
            self._refuse_early(vector, columns)
        self._budget = columns // 2
        try:
            self._annihilate(vector)
        except _NotWorthIt:
            return None
        finally:
            self._budget = math.inf
        self._run.record(peak_order=self._f.degree())
        if self.circuit.mod is None:
            return _integers(_exact_power(columns, self._f, self._run))
        x = self._ring([0, 1])
        return _integers(x.pow_mod(columns, self._f))

    def _refuse_early(self, vector: Array, columns: int) -> None:
        """Refuse by the walks from a state back to itself, which can be strung together."""
        if self.circuit.signed or not vector.any():
            return
        state = np.flatnonzero(vector)[0]
        unit = np.zeros_like(vector)
        unit[state] = 1
        digits_per_column = 0.0
        for length, later in enumerate(itertools.islice(self.orbit(unit), 1, _SHORT), 1):
            closed_walks = later[state]
            if closed_walks > 0:
                digits_per_column = max(digits_per_column, math.log10(closed_walks) / length)
        _check_digits(digits_per_column * columns, numbers=1)

    def _annihilate(self, vector: Array) -> None:
        """Multiply ``f`` by whatever it lacks to send a vector to zero."""
        rest = self._horner(_integers(self._f), vector)
        for attempt in itertools.count():
            if not rest.any():
                return
            factor = self._ring(self._factor(rest, attempt))
            rest = self._horner(_integers(factor), rest)
            self._f *= factor

    def _factor(self, vector: Array, attempt: int) -> list[int]:
        """Guess a polynomial that sends a vector to zero, or to a multiple of one more prime."""
        mod = self.circuit.mod
        prime = None  # Without one, the guess is over the integers.
        content = 1  # The part of the modulus that divides the vector already.
        fits_in_word = False
        if mod is not None and self._primes:
            content = math.gcd(mod, *vector.tolist())
            prime = next(p for p in self._primes if (mod // content) % p == 0)
            greatest_projection = (mod * len(vector)) << _DIRECTION_BITS
            fits_in_word = greatest_projection < 2**63
        direction = self._random.integers(1 << _DIRECTION_BITS, size=len(vector))

        def terms() -> Iterator[int]:
            for index, later in enumerate(self.orbit(vector, exact=prime is None)):
                self._run.progress(f"seeking a recurrence: round {attempt + 1}, term {index:,}")
                projection = int(direction @ later) if fits_in_word else dot(direction, later)
                yield projection // content

        return guess(terms(), len(vector), prime, at_least=attempt)

    def _horner(self, polynomial: Sequence[int], vector: Array) -> Array:
        """Return ``polynomial(T)`` times a vector."""
        circuit = self.circuit
        if circuit.mod is None or circuit.mod > _MOST_WORD_MODULUS:
            vector = vector.astype(object)
        result = circuit.reduced(np.zeros_like(vector))
        for coefficient in reversed(polynomial):
            self._spend()
            result = circuit.reduced(circuit.apply(result) + coefficient * vector)
        return result


def dot(weights: Array, vector: Array) -> int:
    """Return a scalar product, which cannot overflow."""
    used = np.flatnonzero(weights)
    return int(weights[used].astype(object) @ vector[used].astype(object))


def _integers(polynomial: fmpz_poly) -> list[int]:
    return list(map(int, polynomial.coeffs()))


def _round_primes(circuit: Circuit) -> list[int]:
    """Return the primes of the modulus, or none if it is better to work over the integers."""
    if circuit.mod is None:
        return []
    if not circuit.in_words:
        return [circuit.mod] if fmpz(circuit.mod).is_probable_prime() else []
    factors = fmpz(circuit.mod).factor()
    rounds = sum(exponent for _, exponent in factors)
    if rounds > _MOST_ROUNDS:
        return []
    return [int(prime) for prime, _ in factors]


def check_growth(bits: int, done: int, columns: int, numbers: int) -> None:
    """Refuse if some ``numbers``, with ``bits`` each after ``done`` columns, will grow too long."""
    if bits > _BITS_TO_JUDGE_GROWTH:
        _check_digits(bits * math.log10(2) * columns / done, numbers)


def _check_digits(expected: float, numbers: int) -> None:
    if expected > min(_MOST_DIGITS, _MOST_DIGITS_IN_ALL / numbers):
        raise Declined(
            f"an exact count needs numbers of about {expected:.1e} digits: count with --mod instead"
        )


def _exact_power(columns: int, f: fmpz_poly, run: Run) -> fmpz_poly:
    """Return ``x^columns`` modulo ``f`` over the integers, by repeated squaring."""
    power = fmpz_poly([1])
    for shift in reversed(range(columns.bit_length())):
        done = columns >> shift
        power = (power * power).left_shift(done & 1) % f
        bits = power.height_bits() - f.height_bits()
        check_growth(bits, done, columns, numbers=max(1, f.degree()))
        run.progress("raising to the power", done / columns)
    return power
