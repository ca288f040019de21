"""Lists and ranges on the command line, and the parameters of a family, which take them."""

import itertools
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import click

from tilesat.cli import options
from tilesat.errors import InputError

MOST = 100_000
_NUMBER = r"([0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})"
_RANGE = re.compile(rf"\s*{_NUMBER}\s*(?:-|\.\.)\s*{_NUMBER}(?::{_NUMBER})?\s*")
#: A command with these takes a family's own flags too.
OPEN_ENDED = {"ignore_unknown_options": True, "allow_extra_args": True}

family_options = options.together(
    click.argument("family"),
    click.option(
        "--size", required=True, metavar="N", help="The side of the square; or a range, as 30-60:6."
    ),
    click.option(
        "--density", metavar="P", help="The share of holes; or a range, as 0.02-0.05:0.01."
    ),
    click.option(
        "--bars",
        metavar="K",
        multiple=True,
        help="A bar length, a range, or ACROSS,DOWN. Repeat it.",
    ),
    click.option("--moves", metavar="M", help="How many holes `perturbed` moves; or a range."),
)


def expanded(text: str, flag: str) -> Iterator[str]:
    """Yield the members of a list, with its ranges spelled out. They include both ends.

    >>> list(expanded("7,0.02-0.04:0.01", "--density"))
    ['7', '0.02', '0.03', '0.04']
    """
    for part in text.split(","):
        if not (match := _RANGE.fullmatch(part)):
            yield part.strip()
            continue
        first, last, step = (Decimal(x or 1) for x in match.groups())
        if not match[3] and (first % 1 or last % 1):
            raise InputError(
                f"{flag}: a range of fractions needs a step, as in {part.strip()}:0.01"
            )
        if first > last or not step:
            raise InputError(f"{flag} takes numbers such as 42, 1-5, 30-60:6 or 3,7, not {part!r}")
        if (last - first) / step > MOST:
            raise InputError(f"{flag}: the range has more than {MOST:,} values")
        yield from (f"{first + n * step:f}" for n in range(int((last - first) // step) + 1))


def numbers(text: str, flag: str, kind: type = int) -> list[Any]:
    """Return the different numbers in a list.

    >>> numbers("1,30-42:6,36", "--size")
    [1, 30, 36, 42]
    """
    found: dict[Any, None] = {}
    for word in expanded(text, flag):
        if not re.fullmatch(
            "[0-9]{1,20}" if kind is int else rf"{_NUMBER}(e-?[0-9]{{1,2}})?", word
        ):
            examples = (
                "42, 1-5, 30-60:6 or 3,7" if kind is int else "0.03, 0.02,0.04 or 0.02-0.05:0.01"
            )
            raise InputError(f"{flag} takes numbers such as {examples}, not {word!r:.40}")
        found[kind(word)] = None
    return list(found)


def parameters(
    family: str, density: str | None, bars: tuple[str, ...], moves: str | None
) -> dict[str, list[Any]]:
    """Return the values that were given for each parameter, by these flags or the family's own."""
    from tilesat.generators.families import find

    chosen, given = find(family), dict[str, list[Any]]()
    if density is not None:
        given["density"] = numbers(density, "--density", float)
    if moves is not None:
        given["moves"] = numbers(moves, "--moves")
    if bars:
        given["bars"] = [length for text in bars for length in _lengths(text)]
    usual = chosen.values({})
    for key, text in _own_flags(click.get_current_context().args).items():
        # A comma or a dash may be part of a text, but not of a number.
        is_number = isinstance(usual.get(key), int | float)
        given[key] = list(dict.fromkeys(expanded(text, f"--{key}"))) if is_number else [text]
    for key, values in given.items():  # A bad value is refused before anything is made.
        for value in values:
            chosen.values({key: value})
    return given


def _lengths(text: str) -> list[Any]:
    if "," not in text and re.search("[0-9]", text):
        return numbers(text, "--bars")
    if not re.fullmatch(r"[0-9]{1,20}, *[0-9]{1,20}", text.strip()):
        raise InputError(f"--bars: {text!r} is not a length such as 4, a range, or two such as 2,3")
    return [tuple(map(int, text.split(",")))]


def _own_flags(words: list[str]) -> dict[str, str]:
    """Read the flags that only a family knows.

    >>> _own_flags(["--steps", "3", "--top-row=on"])
    {'steps': '3', 'top_row': 'on'}
    """
    flat = [part for w in words for part in (w.split("=", 1) if w.startswith("--") else [w])]
    pairs = list(itertools.zip_longest(flat[::2], flat[1::2]))
    for flag, value in pairs:
        if not flag.startswith("--") or value is None:
            raise InputError(f"a family's parameter is given as --NAME VALUE, not as {flag!r:.40}")
    return {flag[2:].replace("-", "_"): value for flag, value in pairs}
