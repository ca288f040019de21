"""Add blocks of counts.

A *state* is a key with one pattern of links, and a *block* is all the states of one key.

A count is a row of limbs, each worth ``2**LIMB_BITS`` times the one before. Carries wait until some
limb nears the top of its word, so the inner loop is plain addition.
"""

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.model.arrays import Array

LIMB_BITS = 50
#: Fewer than 128 states lead to any one state, so limbs below this cannot overflow in one step.
CEILING = 1 << 56
#: In place of a table: every pattern keeps its number.
SAME = -1


@kernel
def add_blocks(source: Array, target: Array, arcs: Array, tables: Array, limbs: int) -> int:
    """Add blocks of the flat ``source`` to ``target``. Return the OR of all sums, as their bound.

    A row of ``arcs`` has five columns: the first state of a source block; that block's size; the
    first state of a target block; where in ``tables`` the map from the one block to the other
    starts; and how many states of the target to clear first. A block is cleared by the first of its
    arcs, and so stays in the cache for the rest.

    Invariant: a state's count is the number of partial routes, over the arcs done so far, with its
    plugs and its links.
    """
    seen = 0
    for arc in range(len(arcs)):
        first, size, goal, table = arcs[arc, 0], arcs[arc, 1], arcs[arc, 2], arcs[arc, 3]
        old, new = source[first * limbs : (first + size) * limbs], target[goal * limbs :]
        for i in range(arcs[arc, 4] * limbs):
            new[i] = 0
        if table == SAME:
            for i in range(len(old)):
                new[i] += old[i]
                seen |= new[i]
            continue
        for i in range(size):
            image = tables[np.uint64(table + i)]
            if image >= 0:
                for limb in range(limbs):
                    to = np.uint64(image * limbs + limb)  # Unsigned: numba then checks no sign.
                    new[to] += old[np.uint64(i * limbs + limb)]
                    seen |= new[to]
    return seen


@kernel
def carry(counts: Array) -> int:
    """Bring all limbs but the last below ``2**LIMB_BITS``, and return the OR of the last ones."""
    seen = 0
    for state in range(len(counts)):
        for limb in range(counts.shape[1] - 1):
            counts[state, limb + 1] += counts[state, limb] >> LIMB_BITS
            counts[state, limb] &= (1 << LIMB_BITS) - 1
        seen |= counts[state, -1]
    return seen
