"""Lists and ranges of numbers in flags and experiment files, such as ``3,7`` and ``30-60:6``."""

import re
from collections.abc import Iterator
from decimal import Decimal

from tilesat.errors import InputError

#: A range has at most so many values, and a command makes at most so many instances.
MOST = 100_000
_NUMBER = r"[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20}"
_RANGE = re.compile(
    rf"\s*(?P<first>{_NUMBER})\s*(?:-|\.\.)\s*(?P<last>{_NUMBER})(?::(?P<step>{_NUMBER}))?\s*"
)
_EXAMPLES = "42, 1-5, 30-60:6 or 3,7"


def list_members(text: str, flag: str) -> Iterator[str]:
    """Yield the members of a list, with its ranges spelled out.

    >>> list(list_members("7,0.02-0.04:0.01", "--density"))
    ['7', '0.02', '0.03', '0.04']
    """
    for part in text.split(","):
        yield from range_members(part, flag)


def range_members(text: str, flag: str) -> list[str]:
    """Return the members of FIRST-LAST[:STEP], ends included. Any other text is one member."""
    match = _RANGE.fullmatch(text)
    if not match:
        return [text.strip()]
    # Decimal steps are exact, where floats would give 0.30000000000000004 or miss the last member.
    first = Decimal(match["first"])
    last = Decimal(match["last"])
    step = Decimal(match["step"] or 1)
    has_fractions = first % 1 != 0 or last % 1 != 0
    if has_fractions and not match["step"]:
        raise InputError(f"{flag}: a range of fractions needs a step, as in {text.strip()}:0.01")
    if first > last or step == 0:
        raise InputError(f"{flag} takes numbers such as {_EXAMPLES}, not {text!r}")
    if (last - first) / step >= MOST:
        raise InputError(f"{flag}: the range has more than {MOST:,} values")
    n_steps = int((last - first) // step)
    return [f"{first + n * step:f}" for n in range(n_steps + 1)]


def whole_numbers(text: str, flag: str) -> list[int]:
    """Return the different whole numbers in a list.

    >>> whole_numbers("1,30-42:6,36", "--size")
    [1, 30, 36, 42]
    """
    numbers = []
    for word in list_members(text, flag):
        if not re.fullmatch("[0-9]{1,20}", word):
            raise InputError(f"{flag} takes numbers such as {_EXAMPLES}, not {word!r:.40}")
        numbers.append(int(word))
    return list(dict.fromkeys(numbers))
