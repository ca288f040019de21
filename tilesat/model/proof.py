"""A refutation of a problem's plain CNF, in the form that LRAT checkers take."""

from dataclasses import dataclass

import numpy as np

from tilesat.model.arrays import Array


@dataclass(frozen=True, eq=False)
class Proof:
    """The ``numbers`` of an LRAT file: for each step a name, literals, 0, hints and 0.

    The last step is the empty clause. No step deletes.
    """

    numbers: Array

    @property
    def n_steps(self) -> int:
        """The number of clauses that it adds."""
        return int(np.count_nonzero(self.numbers == 0)) // 2
