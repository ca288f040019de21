"""The counts of a strip by length, and the linear recurrence that they obey."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tilesat.arguments import check_fields
from tilesat.model.results import Result, digits


@dataclass(frozen=True)
class Recurrence:
    """The shortest recurrence of a sequence ``a(0), a(1), ...``, and its generating function.

    From ``n = start`` on, ``a(n)`` is the sum of ``coefficients[i - 1] * a(n - i)``. The sum of
    ``a(n) * x**n`` is `numerator` over `denominator`, in lowest terms, constant terms first. The
    sequence was known beforehand to obey a recurrence of order ``bound``, and this one was checked
    at that many consecutive places, which proves it for all.

    >>> fibonacci = Recurrence((1, 1), (1,), bound=2)
    >>> print(fibonacci, "and", fibonacci.generating_function)
    a(n) = a(n-1) + a(n-2) for n >= 2 and 1 / (1 - x - x^2)
    """

    coefficients: tuple[int, ...]
    numerator: tuple[int, ...]
    bound: int

    def __post_init__(self) -> None:
        check_fields(self)

    @property
    def order(self) -> int:
        """How many earlier terms give the next."""
        return len(self.coefficients)

    @property
    def start(self) -> int:
        """The first ``n`` from which the recurrence holds."""
        return max(self.order, len(self.numerator))

    @property
    def denominator(self) -> tuple[int, ...]:
        """The generating function's denominator."""
        return (1, *(-c for c in self.coefficients))

    @property
    def generating_function(self) -> str:
        """The generating function as text, which algebra systems read."""
        top, bottom = _polynomial(self.numerator), _polynomial(self.denominator)
        if not self.order:
            return top
        return f"({top}) / ({bottom})" if " " in top else f"{top} / ({bottom})"

    def __str__(self) -> str:
        terms = ((c, f"a(n-{back})") for back, c in enumerate(self.coefficients, 1))
        return f"a(n) = {_sum(terms)} for n >= {self.start}"

    def to_json(self) -> dict[str, Any]:
        """Return the recurrence as JSON data, with coefficients as decimal strings."""
        lists = ("coefficients", "numerator", "denominator")
        fields = {name: list(map(digits, getattr(self, name))) for name in lists}
        return {"order": self.order, "start": self.start, "bound": self.bound, **fields}


@dataclass(frozen=True)
class Series(Result):
    """``counts`` lists ``a(1), a(2), ...``. The ``recurrence`` begins with ``a(0)``."""

    status = "counted"
    counts: tuple[int, ...] = field(repr=False)
    recurrence: Recurrence | None = field(default=None, repr=False)

    def _answer(self) -> dict[str, Any]:
        recurrence = self.recurrence and self.recurrence.to_json()
        return {"counts": list(map(digits, self.counts)), "recurrence": recurrence}

    def b_file(self) -> str:
        """Return the counts in the form of an OEIS b-file: lines of ``n a(n)``."""
        return "".join(f"{n} {digits(count)}\n" for n, count in enumerate(self.counts, 1))


def _polynomial(coefficients: Iterable[int]) -> str:
    return _sum((c, {0: "", 1: "x"}.get(i, f"x^{i}")) for i, c in enumerate(coefficients))


def _sum(terms: Iterable[tuple[int, str]]) -> str:
    text = ""
    for factor, name in terms:
        if factor:
            size = "" if name and abs(factor) == 1 else digits(abs(factor))
            signs = (" + ", " - ") if text else ("", "-")
            text += signs[factor < 0] + "*".join(filter(None, (size, name)))
    return text or "0"
