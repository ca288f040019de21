"""Look for a model of a CNF that is laid out in the plane, band by band.

Each variable lies in a *band*, and the bands are numbered in the order of the sweep. Glucose knows
only the clauses up to the *horizon*. Once it has a model of those, the horizon moves on by a band,
and the choices that are now far behind it are *kept*: they are assumed from then on. If there is no
model with those, or none is found soon, the latest kept band is given up, and so on backwards.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from pysat.solvers import Glucose3

from tilesat.encodings.cnf import Cnf
from tilesat.model.arrays import Array

#: So many bands before the horizon are open to change, unless the search backs up.
_OPEN_BANDS = 3
#: The search backs up after so many conflicts.
_PATIENCE = 20_000


class Swept(NamedTuple):
    """What came of a sweep: a ``model``, the knowledge that there is none, or neither."""

    model: Array | None = None
    is_refuted: bool = False


def sweep(
    cnf: Cnf, band_of: Array, n_choices: int, conflicts: int, record: Callable[..., None]
) -> Swept:
    """Sweep for about so many conflicts, and pass those of each call of Glucose to ``record``.

    Variable v lies in ``band_of[v]``. The first ``n_choices`` variables determine the others, and
    the model is given as those of them that are true.
    """
    if cnf.has_empty_clause:
        return Swept(is_refuted=True)
    bands_of_clauses = [band_of[np.abs(block)].max(axis=1, initial=0) for block in cnf.blocks]
    chosen = np.zeros(0, np.int64)
    spent = 0
    with Glucose3() as glucose:
        for horizon in range(band_of.max() + 1):
            for block, band in zip(cnf.blocks, bands_of_clauses, strict=True):
                glucose.append_formula(block[band == horizon].tolist())
            first_open = horizon + 1 - _OPEN_BANDS
            while True:
                kept = chosen[band_of[chosen] < first_open].tolist()
                glucose.conf_budget(_PATIENCE)
                has_model = glucose.solve_limited(kept, expect_interrupt=True)
                total = glucose.accum_stats()["conflicts"]
                record(conflicts=total - spent)
                spent = total
                if has_model:
                    break
                if has_model is False and not kept:
                    return Swept(is_refuted=True)
                if spent > conflicts:
                    return Swept()
                first_open -= 1
            model = np.array(glucose.get_model()[:n_choices], np.int64)
            chosen = model[model > 0]
    return Swept(chosen)
