"""Put whole numbers together from their residues modulo primes."""

from collections.abc import Iterator, Sequence

from flint import fmpz


def primes_below(limit: int) -> Iterator[int]:
    """Yield the odd primes below an even ``limit``, largest first."""
    return (n for n in range(limit - 1, 2, -2) if fmpz(n).is_prime())


def remainder_step(
    known: Sequence[int], product: int, residues: Sequence[int], prime: int
) -> list[int]:
    """Take in one more prime, by the Chinese remainder theorem.

    Return the numbers nearest zero that equal ``known`` modulo ``product``, and ``residues`` modulo
    ``prime``. Start with zeros and a product of 1. Once the product of the primes is over twice a
    number's absolute value, the result is that number, be it positive or negative.

    >>> remainder_step([1, -1], 3, [2, 1], 5)
    [7, -4]
    """
    inverse = pow(product % prime, -1, prime)
    half = prime // 2
    numbers = []
    for old, residue in zip(known, residues, strict=True):
        # Adding a multiple of ``product`` keeps the old residues. This multiple gives the new one.
        multiple = (residue - old % prime) * inverse
        nearest_zero = (multiple + half) % prime - half
        numbers.append(old + product * nearest_zero)
    return numbers
