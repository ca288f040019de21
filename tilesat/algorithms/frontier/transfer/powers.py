"""Cross any number of equal columns at once.

``T`` is the transfer matrix of one column, ``v`` holds the count of each frontier state, and ``n``
is the number of columns. If a polynomial ``f`` is monic and ``f(T) v = 0``, then ``T^n v = r(T)
v``, where ``r`` is ``x^n`` modulo ``f``. That takes ``log n`` products of polynomials, and needs no
division, so any modulus will do.

``f`` is built up factor by factor, as in Wiedemann's method. Start with ``w = v``. In each *round*,
project the vectors ``T^i w`` on a random direction, guess the recurrence ``g`` of those numbers,
and go on with ``g(T) w`` in place of ``w``, until that is zero. A guess is made modulo one prime
``p`` of the modulus, and a good guess makes ``w`` divisible by one more power of ``p``. So the
modulus takes a round for each prime factor, counted with multiplicity: 12 takes three.

The loop ends only when ``f(T) v`` has been worked out and is zero: chance decides the time, never
the answer.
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
#: An exact count may have at most this many digits.
_MOST_DIGITS = 10**7
#: All coefficients of ``r`` together may have at most this many digits.
_MOST_DIGITS_IN_ALL = 5 * 10**8
#: Numbers need so many bits before exponential growth can be told from polynomial growth.
_BITS_TO_JUDGE_GROWTH = 4_000
#: Up to this many columns are crossed one by one, without a search for ``f``.
_SHORT = 64
#: An exact count of more columns than this is first checked for the digits that it would need.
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
        self._primes = _primes_for_rounds(circuit)
        self._random = np.random.default_rng(run.seed)
        #: How many more times `orbit` and `_horner` may apply ``T`` before they raise
        #: `_NotWorthIt`. It is finite only while `_remainder` seeks ``f``.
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
        # Weigh each T^i v first, so that the long coefficients of r multiply numbers, not vectors.
        terms = (dot(weights, later) for later in self.orbit(vector))
        return int(sum(fmpz(c) * term for c, term in zip(remainder, terms, strict=False)))

    def orbit(self, vector: Array, *, exact: bool = False) -> Iterator[Array]:
        """Yield ``v``, ``T v``, ``T^2 v`` and so on. With ``exact``, nothing is reduced.

        During the search for ``f``, each step spends the budget, and may raise `_NotWorthIt`.
        """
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
        """Decline an exact count that is sure to be too long, before any search for ``f``.

        If a state has c closed walks of length k, they can be strung together into c^(n/k) walks of
        length n. So its count gains at least log10(c) / k digits a column, unless negative weights
        cancel.
        """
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
        """Guess the next factor ``g`` of ``f``, in the round numbered ``attempt``.

        If the guess is good, ``g(T)`` sends the vector to zero, or to a multiple of a greater
        divisor of the modulus.
        """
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

        # Later rounds must read ever more terms, so a guess from too few cannot be repeated for
        # ever.
        return guess(terms(), len(vector), prime, at_least=attempt)

    def _horner(self, polynomial: Sequence[int], vector: Array) -> Array:
        """Return ``polynomial(T)`` times a vector, by Horner's rule. It spends the budget too."""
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


def _primes_for_rounds(circuit: Circuit) -> list[int]:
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
    """Decline if numbers that have ``bits`` after ``done`` columns will be too long by the end.

    Their length is taken to grow in proportion to the columns. ``numbers`` is how many there are.
    """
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
        # Square, and multiply by x if the next bit of the exponent is set. That gives x^done.
        power = (power * power).left_shift(done & 1) % f
        # The height is the largest coefficient. One reduction by f can bring in f's own height,
        # which says nothing of growth, so only the excess is extrapolated.
        bits = power.height_bits() - f.height_bits()
        check_growth(bits, done, columns, numbers=max(1, f.degree()))
        run.progress("raising to the power", done / columns)
    return power
