"""What a sweep computes: the value that each state carries, and how moves change it."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from tilesat.algorithms.frontier.profile.layer import WORD_MAX, from_words
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.residues import primes_below, remainder_step
from tilesat.cover.gaps import NONE
from tilesat.errors import Declined
from tilesat.model.arrays import Array


class Values:
    """The number of ways to reach each state, exactly, in 64-bit words called *limbs*.

    Limbs are added as the numbers grow. The subclasses keep other values instead.
    """

    #: Whether values may need more limbs as the sweep goes on.
    grows = True
    #: The value of the first state.
    start = np.ones((1, 1), np.uint64)
    #: If set, the kernel keeps a residue modulo each of these.
    moduli: Array | None = None
    #: Whether it keeps least costs.
    cheapest = False
    #: States with a greater value are dropped.
    cap = WORD_MAX

    def __init__(self, program: Program) -> None:
        #: What each option does to a value. The last row is for the moves that lay none.
        self.factors: Array = np.ones((len(program.cover.origin) + 1, 1), np.uint64)

    def read(self, row: Array) -> int:
        """Return the number that a state's row stands for."""
        return from_words(row)


class Residues(Values):
    """Sums of products of weights, modulo one number or, for exact answers, enough primes."""

    grows = False

    def __init__(self, program: Program, weights: Sequence[int] | None, mod: int | None) -> None:
        """``weights`` are by option. Sums need a modulus below 2^63, products below 2^32."""
        if weights:
            factors = [*weights, 1]
            modulus_limit = 2**32
        else:
            factors = [1] * (len(program.cover.origin) + 1)
            modulus_limit = 2**63
        if mod is not None and mod < modulus_limit:
            self._is_exact = False
            self._moduli = [mod]
        else:
            self._is_exact = True
            self._moduli = _enough_primes(program, factors)
        self.moduli = np.array(self._moduli, np.uint64)
        self.start = np.ones((1, len(self._moduli)), np.uint64) % self.moduli
        rows = {factor: [factor % modulus for modulus in self._moduli] for factor in set(factors)}
        self.factors = np.array([rows[factor] for factor in factors], np.uint64)

    def read(self, row: Array) -> int:
        if not self._is_exact:
            return int(row[0])
        number = [0]
        product = 1
        for residue, prime in zip(row.tolist(), self._moduli, strict=True):
            number = remainder_step(number, product, [residue], prime)
            product *= prime
        return number[0]


def _enough_primes(program: Program, factors: Sequence[int]) -> list[int]:
    """Return primes whose product exceeds twice any absolute value that the sweep can reach.

    A step multiplies the greatest value by at most the sum of its moves' absolute factors. Each
    prime has over 31 bits, and the two extra are for rounding and the sign.
    """
    growths = (sum(abs(factors[move.option]) for move in step.moves) for step in program.steps)
    bits = sum(math.log2(max(1, growth)) for growth in growths)
    return list(itertools.islice(primes_below(2**32), int(bits) // 31 + 2))


class Costs(Values):
    """The least *waste* with which each state is reached; states above ``cap`` are dropped.

    Every cell is charged in advance the lowest *rate*, or cost per cell, of any piece or gap. What
    a piece or a gap costs beyond that is its waste. Waste is never negative, so a packing's waste
    only grows along the sweep, and a state above the cap can never come back under it.
    """

    grows = False
    cheapest = True
    start = np.zeros((1, 1), np.uint64)

    def __init__(self, program: Program, costs: Sequence[int], areas: Sequence[int]) -> None:
        """Take the cost and the area of each kind of option."""
        cover = program.cover
        # A gap is of the kind NONE, which is -1. So it comes last, as a free piece of one cell.
        kinds = np.append(program.source.kind, NONE)[cover.origin].tolist()
        costs = [*costs, 0]
        areas = [*areas, 1]
        rates = (Fraction(costs[kind], areas[kind]) for kind in set(kinds))
        #: The least that a cell can cost. Waste is counted in units of one over its denominator.
        self.rate = min(rates, default=Fraction(0))
        self.prepaid = self.rate * cover.n_items
        waste_by_kind = [
            int((cost - self.rate * area) * self.rate.denominator)
            for cost, area in zip(costs, areas, strict=True)
        ]
        #: The waste of each option, and last of a move that lays none.
        self.wastes = [waste_by_kind[kind] for kind in kinds] + [0]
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


def values_to_count(program: Program, modulus: int | None, *, weighted: bool) -> Values:
    """Return what the states of a count carry: whole numbers, or residues if those are quicker."""
    if weighted:
        origins = program.cover.origin.tolist()
        weights = [1 if j == NONE else program.source.weight_of([j]) for j in origins]
        return Residues(program, weights, modulus)
    if modulus and modulus < 2**63:
        return Residues(program, None, modulus)
    return Values(program)
