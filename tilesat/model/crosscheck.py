"""The result of asking several solvers one question."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tilesat.model.estimates import Estimated
from tilesat.model.results import Result, digits


@dataclass(frozen=True)
class Crosscheck(Result):
    """Answers by solver: counts, or optimal values (``None`` where there is no packing).

    Solvers that ``declined``, were ``cut_off`` or ``failed`` stand apart, each with the reason. So
    do those that gave ``estimates``, which must not contradict the counts or each other.
    """

    counts: Mapping[str, int | None]
    declined: Mapping[str, str]
    cut_off: Mapping[str, str]
    failed: Mapping[str, str]
    estimates: Mapping[str, Estimated] = field(default_factory=dict)

    @property
    def n_answers(self) -> int:
        """How many solvers answered."""
        return len(self.counts) + len(self.estimates)

    @property
    def status(self) -> str:  # type: ignore[override]
        """``"disagree"`` on any fault, else ``"agree"`` from two answers on, else ``"unknown"``."""
        if len(set(self.counts.values())) > 1 or self.failed or self._has_a_wrong_estimate:
            return "disagree"
        return "agree" if self.n_answers >= 2 else "unknown"

    @property
    def _has_a_wrong_estimate(self) -> bool:
        estimates = list(self.estimates.values())
        counts = [count for count in self.counts.values() if count is not None]
        answers: list[Estimated | int] = [*estimates, *counts]
        pairs = itertools.product(estimates, answers)
        return any(estimate.contradicts(other) for estimate, other in pairs)

    def _answer(self) -> dict[str, Any]:
        counts = {name: None if n is None else digits(n) for name, n in self.counts.items()}
        estimates = {
            name: {"log10": estimate.log10, "interval": list(estimate.interval)}
            for name, estimate in self.estimates.items()
        }
        apart = {"declined": self.declined, "cut_off": self.cut_off, "failed": self.failed}
        return {"counts": counts, "estimates": estimates or None, **apart}
