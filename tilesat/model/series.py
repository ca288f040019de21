"""The counts of a strip by length, and the linear recurrence that they obey."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tilesat.arguments import check_fields
from tilesat.model.results import Result, digits


@dataclass(frozen=True)
class Recurrence:
    """The shortest linear recurrence of a sequence ``a(0), a(1), ...``.

    From ``n = start`` on, ``a(n) = c1*a(n-1) + c2*a(n-2) + ...``, where ``c1, c2, ...`` are the
    ``coefficients``.

    The generating function, the sum of ``a(n) * x**n``, is ``numerator`` over `denominator` in
    lowest terms. Each of these lists the coefficients of a polynomial, the constant term first.

    ``bound`` is what makes the recurrence proved, and not guessed. The sequence was known
    beforehand to obey some recurrence of order ``bound``. The errors of this recurrence obey that
    one too, so they are zero for ever once ``bound`` of them in a row are, as was checked.

    >>> fibonacci = Recurrence((1, 1), (1,), bound=2)
    >>> print(fibonacci)
    a(n) = a(n-1) + a(n-2) for n >= 2
    >>> print(fibonacci.generating_function)
    1 / (1 - x - x^2)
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
        top = _polynomial(self.numerator)
        bottom = _polynomial(self.denominator)
        if not self.order:
            return top
        top_is_sum = " " in top
        return f"({top}) / ({bottom})" if top_is_sum else f"{top} / ({bottom})"

    def __str__(self) -> str:
        terms = ((c, f"a(n-{back})") for back, c in enumerate(self.coefficients, 1))
        return f"a(n) = {_sum(terms)} for n >= {self.start}"

    def to_json(self) -> dict[str, Any]:
        """Return the recurrence as JSON data, with coefficients as decimal strings."""
        return {
            "order": self.order,
            "start": self.start,
            "bound": self.bound,
            "coefficients": list(map(digits, self.coefficients)),
            "numerator": list(map(digits, self.numerator)),
            "denominator": list(map(digits, self.denominator)),
        }


@dataclass(frozen=True)
class Series(Result):
    """The counts ``a(1), a(2), ...`` of a strip, by its length.

    The ``recurrence`` begins one term earlier, with ``a(0)``, the count of the strip of length 0.
    """

    status = "counted"
    counts: tuple[int, ...] = field(repr=False)
    recurrence: Recurrence | None = field(default=None, repr=False)

    def _answer(self) -> dict[str, Any]:
        recurrence = None if self.recurrence is None else self.recurrence.to_json()
        return {"counts": list(map(digits, self.counts)), "recurrence": recurrence}

    def b_file(self) -> str:
        """Return the counts in the form of an OEIS b-file: lines of ``n a(n)``."""
        return "".join(f"{n} {digits(count)}\n" for n, count in enumerate(self.counts, 1))


def _polynomial(coefficients: Iterable[int]) -> str:
    return _sum((factor, _power_of_x(exponent)) for exponent, factor in enumerate(coefficients))


def _power_of_x(exponent: int) -> str:
    if exponent == 0:
        return ""
    return "x" if exponent == 1 else f"x^{exponent}"


def _sum(terms: Iterable[tuple[int, str]]) -> str:
    """Return the text of a sum, whose terms are each a factor and a symbol, which may be empty."""
    text = ""
    for factor, symbol in terms:
        if factor == 0:
            continue
        if text:
            text += " - " if factor < 0 else " + "
        elif factor < 0:
            text = "-"
        text += _product(abs(factor), symbol)
    return text or "0"


def _product(factor: int, symbol: str) -> str:
    if not symbol:
        return digits(factor)
    return symbol if factor == 1 else f"{digits(factor)}*{symbol}"
