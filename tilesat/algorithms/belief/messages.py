"""Reinforced belief propagation on a `Lattice`. Odds are kept as their base-2 logarithms.

A placement's *belief* is its odds of being in the tiling: its own *field*, times a *message* from
each of its cells. A cell tells a placement 1 / (the summed odds of the other ways to cover it),
where those odds leave out the cell's own messages. On a tree this counts tilings exactly. On a
board it gives a fractional tiling that already knows how the holes act on each other from afar.

Three changes turn that estimate into a search.

- *Reinforcement*: each field drifts towards a power of its own belief, so the board gradually
  commits to one tiling, yet no choice is ever final.
- *Doubt*: a cell counts a small share of a placement's own odds among the other ways, so it is
  never sure of its choice. That bounds a covered cell's messages. An uncovered cell's are far
  greater, and grow with every iteration until its neighbours give way. Gaps and overlaps thus
  travel, meet and cancel.
- *Bias*: random preferences among the placements break the ties between a large board's many
  tilings.
"""

import numpy as np
from numpy import float32 as f32

from tilesat.algorithms.belief.lattice import Lattice
from tilesat.algorithms.jit import bare_kernel
from tilesat.algorithms.subroutines import inline, subroutine
from tilesat.model.arrays import Array

#: The share of a placement's own odds that a cell counts among the other ways.
_DOUBT = f32(0.025)
#: The share of the way to its new value that a message moves in one iteration.
_MESSAGE_RATE = f32(0.93)
#: The same for a field.
_FIELD_RATE = f32(0.15)
#: A belief below this is reinforced no further.
_FLOOR = f32(-15)
#: Nor is one above this.
_CEILING = f32(22)
#: The most that chance adds to a field in one iteration. It breaks the board's symmetries.
_NOISE = f32(0.02)
#: The odds of leaving a required cell uncovered, which bound the messages that it sends.
_FORBIDDEN = -300
#: The belief of a placement that does not fit: so large that rounding swallows every change.
_IMPOSSIBLE = -1e30
#: So many iterations pass between looks at whether the beliefs are a tiling.
_ITERATIONS_PER_CHECK = 10


class Network:
    """The messages, fields and beliefs of one search. They carry over from call to call."""

    def __init__(self, lattice: Lattice, required: Array, seed: int) -> None:
        colours, roles = lattice.first.shape
        self.lattice = lattice
        self.random = np.random.default_rng(seed)
        #: The odds of leaving each site uncovered. For holes and optional cells they are 1 to 1.
        self.uncovered = np.zeros((colours, lattice.length), f32)
        self.uncovered.flat[lattice.site[required]] = _FORBIDDEN
        self.message = np.zeros((colours, roles, lattice.length), f32)
        self.field = np.zeros(lattice.size, f32)
        self.belief = np.full(lattice.size, _IMPOSSIBLE, f32)
        self.belief[lattice.place] = 0
        # A kernel that made its own arrays would take longer to compile, and to load.
        self._scratch = np.empty((2, lattice.length), f32)

    def iterate(self, strengths: Array, scatter: float) -> tuple[int, int]:
        """Make an iteration at each strength of reinforcement, but stop once `chosen` is a tiling.

        A new bias is drawn, with standard deviation ``scatter``. Return the number of iterations
        made, and the fewest cells seen uncovered or covered twice.
        """
        salts = self.random.integers(2**32, size=len(strengths))
        bias = self.random.normal(0, scatter, self.lattice.size).astype(f32)
        odds = self.uncovered, self.message, self.field, self.belief
        return _iterate(
            self.lattice.first, *odds, bias, strengths.astype(f32), salts, self._scratch
        )

    def chosen(self) -> Array:
        """Return the options whose odds are better than even."""
        return np.flatnonzero(self.belief[self.lattice.place] > 0)


@inline
def _exp2(x: f32) -> f32:
    """Return 2^x within 7%, for x <= 0, by writing x across a float's exponent and mantissa.

    A float32 has 23 bits of mantissa, below an exponent with a bias of 127. The whole part of x
    lands in the exponent, and its fraction in the mantissa, which interpolates linearly.
    """
    return np.int32((max(x, f32(-100)) + f32(127)) * f32(2**23)).view(np.float32)


@inline
def _log2(x: f32) -> f32:
    """Undo `_exp2`."""
    return f32(f32(x).view(np.int32)) * f32(2**-23) - f32(127)


@subroutine
def _send(first: Array, uncovered: Array, message: Array, belief: Array, scratch: Array) -> None:
    """Renew the messages from the ``n`` sites of one colour.

    ``first``, ``uncovered`` and ``message`` are that colour's rows, of shapes (roles,), (n,) and
    (roles, n). A belief less the site's own message is the odds that the placement offers the site.
    Those are summed relative to ``top``, the greatest at each site, so nothing overflows.

    Invariant: a belief is its field plus its messages.
    """
    n = len(uncovered)
    top, total = scratch[0], scratch[1]
    for i in range(n):
        top[i] = uncovered[i]
    for role, at in enumerate(first):
        beliefs, sent = belief[at : at + n], message[role]
        for i in range(n):
            top[i] = max(top[i], beliefs[i] - sent[i])
    for i in range(n):
        total[i] = _exp2(uncovered[i] - top[i])
    for role, at in enumerate(first):
        beliefs, sent = belief[at : at + n], message[role]
        for i in range(n):
            total[i] += _exp2(beliefs[i] - sent[i] - top[i])
    for role, at in enumerate(first):
        beliefs, sent = belief[at : at + n], message[role]
        for i in range(n):
            # The other ways to cover the site: the total, less all but the doubt of this way.
            others = total[i] - (f32(1) - _DOUBT) * _exp2(beliefs[i] - sent[i] - top[i])
            change = _MESSAGE_RATE * (-top[i] - _log2(others) - sent[i])
            sent[i] += change
            beliefs[i] += change


@subroutine
def _reinforce(field: Array, belief: Array, bias: Array, strength: f32, salt: int) -> None:
    """Move each field towards ``bias + strength * belief``, keeping the invariant of `_send`."""
    for j in range(len(belief)):
        aim = bias[j] + strength * min(max(belief[j], _FLOOR), _CEILING)
        # Cheap noise: a product with the random salt wraps round in 32 bits.
        chance = f32(np.int32((j + 1) * salt)) * f32(2**-31)  # From -1 to 1.
        change = _FIELD_RATE * (aim - field[j]) + _NOISE * chance
        field[j] += change
        belief[j] += change


@subroutine
def _faults(first: Array, uncovered: Array, belief: Array, covers: Array) -> int:
    """Count the sites that placements of positive belief cover twice, or wrongly miss.

    ``covers`` is room for a number for each site of one colour.
    """
    faults, n = 0, uncovered.shape[1]
    for colour in range(len(first)):
        for i in range(n):
            covers[i] = 0
        for at in first[colour]:
            beliefs = belief[at : at + n]
            for i in range(n):
                covers[i] += f32(1) if beliefs[i] > 0 else f32(0)
        for i in range(n):
            faults += (covers[i] > 1) | ((covers[i] == 0) & (uncovered[colour, i] < 0))
    return faults


@bare_kernel
def _iterate(
    first: Array,
    uncovered: Array,
    message: Array,
    field: Array,
    belief: Array,
    bias: Array,
    strengths: Array,
    salts: Array,
    scratch: Array,
) -> tuple[int, int]:
    """Do `Network.iterate`. If it reports no faults, the beliefs are left as they were counted."""
    fewest = uncovered.size
    for done in range(1, len(strengths) + 1):
        for colour in range(len(first)):
            _send(first[colour], uncovered[colour], message[colour], belief, scratch)
        _reinforce(field, belief, bias, strengths[done - 1], salts[done - 1])
        if done % _ITERATIONS_PER_CHECK == 0 or done == len(strengths):
            fewest = min(fewest, _faults(first, uncovered, belief, scratch[0]))
            if fewest == 0:
                return done, 0
    return len(strengths), fewest
