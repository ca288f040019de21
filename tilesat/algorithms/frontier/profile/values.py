"""What a sweep computes: the value that each state carries, and how moves change it."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from tilesat.algorithms.frontier.profile.layer import WORD, whole
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.residues import primes_below, remainder_step
from tilesat.cover.gaps import NONE
from tilesat.errors import Declined
from tilesat.model.arrays import Array


class Values:
    """The number of ways to reach each state, exactly. Limbs are added as the numbers grow."""

    grows = True
    start = np.ones((1, 1), np.uint64)
    #: What tells the kernel to keep residues, or least costs; and the value above which it drops.
    moduli: Array | None = None
    cheapest: bool | None = None
    cap = WORD

    def __init__(self, program: Program) -> None:
        #: What each option does to a value. The last row is for the moves that lay none.
        self.factors: Array = np.ones((len(program.cover.origin) + 1, 1), np.uint64)

    def read(self, row: Array) -> int:
        """Return the number that a state's row stands for."""
        return whole(row)


class Residues(Values):
    """Sums of products of weights, modulo one number or, for exact answers, enough primes."""

    grows = False

    def __init__(self, program: Program, weights: Sequence[int] | None, mod: int | None) -> None:
        """``weights`` are by option. Sums need a modulus below 2^63, products below 2^32."""
        factors = [*(weights or [1] * len(program.cover.origin)), 1]
        self.signed = mod is None or mod >= (2**32 if weights else 2**63)
        self._moduli = [mod] if mod and not self.signed else _enough_primes(program, factors)
        self.moduli = np.array(self._moduli, np.uint64)
        self.start = np.ones((1, len(self._moduli)), np.uint64) % self.moduli
        rows = {factor: [factor % modulus for modulus in self._moduli] for factor in set(factors)}
        self.factors = np.array([rows[factor] for factor in factors], np.uint64)

    def read(self, row: Array) -> int:
        if not self.signed:
            return int(row[0])
        number, product = [0], 1
        for residue, prime in zip(row.tolist(), self._moduli, strict=True):
            number, product = remainder_step(number, product, [residue], prime), product * prime
        return number[0]


def _enough_primes(program: Program, factors: Sequence[int]) -> list[int]:
    sums = (sum(abs(factors[move.option]) for move in step.moves) for step in program.steps)
    bits = sum(math.log2(max(1, total)) for total in sums)
    return list(itertools.islice(primes_below(2**32), int(bits) // 31 + 2))


class Costs(Values):
    """The least *waste* with which each state is reached; states above ``cap`` are dropped.

    Every cell is charged the best rate of any piece in advance. What a piece or a gap costs beyond
    that is its waste, which is never negative, so a packing's waste only grows along the sweep.
    """

    grows, cheapest = False, True
    start = np.zeros((1, 1), np.uint64)

    def __init__(self, program: Program, costs: Sequence[int]) -> None:
        cover, source = program.cover, program.source
        kinds = np.append(source.kind, NONE)[cover.origin].tolist()
        sized = [*zip(costs, (piece.area for piece in source.pieces), strict=True), (0, 1)]
        self.rate = min((Fraction(*sized[kind]) for kind in set(kinds)), default=Fraction(0))
        self.prepaid = self.rate * cover.n_items
        each = [int((cost - self.rate * area) * self.rate.denominator) for cost, area in sized]
        self.wastes = [each[kind] for kind in kinds] + [0]
        #: No packing wastes more.
        self.most = max(self.wastes) * cover.n_items
        if self.most >= 2**63:
            raise Declined("the weights are too large for its 64-bit costs")
        self.factors = np.array(self.wastes, np.uint64)[:, None]

    def cost(self, waste: int) -> int:
        """Return the least whole cost of a packing with at least this waste."""
        return math.ceil(self.prepaid + Fraction(waste, self.rate.denominator))

    def waste(self, cost: int) -> int:
        """Return the waste of a packing with this cost."""
        return int((cost - self.prepaid) * self.rate.denominator)
