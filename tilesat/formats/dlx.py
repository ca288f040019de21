"""An exact cover in the text form of Knuth's DLX programs, with one solution for each tiling.

The first line lists the primary items, then ``|`` and the secondary ones; each further line is an
option. A name has at most 8 bytes. Multiplicities (``2:3|name``) need DLX3 or its kin.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from tilesat.cover.exact_cover import Constraint, Placements
from tilesat.errors import InputError, note
from tilesat.formats.alphabets import MARKS
from tilesat.model.arrays import as_lists
from tilesat.model.bare import BareCover, Item

_ITEM = re.compile(r"(?:(?:([0-9]{1,18}):)?([0-9]{1,18})\|)?([^:|]+)")
#: So many characters show whether a text is an exact cover. They hold a line of 100,000 items.
_SAMPLE = 1_000_000


def is_dlx(text: str) -> bool:
    r"""Say whether a text begins as an exact cover does, and as no picture would.

    >>> is_dlx("a b c\na\nb c\n"), is_dlx("o x\nx o\n")
    (True, False)
    """
    sample = text[:_SAMPLE] if len(text) <= _SAMPLE else text[:_SAMPLE].rpartition("\n")[0]
    lines = [words for line in sample.split("\n") if (words := line.split())]
    content = [words for words in lines if not words[0].startswith("|")]
    if len(content) < 2:
        return False
    names = [word.rpartition("|")[2] for word in content[0] if word != "|"]
    used = {word.partition(":")[0] for option in content[1:] for word in option}
    if len(names) < 2 or len(set(names)) < len(names) or not used.issubset(names):
        return False
    marks = set("".join(used)) - {">"}
    is_grid = len({len(words) for words in content}) == 1
    has_bar = "|" in sample
    is_drawn = marks <= MARKS or "#" in used
    may_be_picture = is_drawn or (not has_bar and (is_grid or len(marks) < 3))
    return not may_be_picture


def parse_dlx(text: str, source: str, name: str = "") -> BareCover:
    """Read a problem. As in Knuth's programs, an option without a primary item is left out.

    >>> parse_dlx("| a comment\\na 1:2|b | c\\na b\\nb c\\n", "the text").options
    ((0, 1), (1, 2))
    """
    lines = [
        (f"{source}, line {number}", words)
        for number, line in enumerate(text.split("\n"), 1)
        if (words := line.split()) and not words[0].startswith("|")
    ]
    if not lines:
        raise InputError(f"{source} has no line of items")
    items = _items(*lines[0])
    number, options, idle = {item.name: at for at, item in enumerate(items)}, [], []
    for place, words in lines[1:]:
        for word in words:
            if word not in number:
                if ":" in word and word.partition(":")[0] in number:
                    raise InputError(
                        f"{place}: {word!r:.40} has a colour; colours are not supported"
                    )
                raise InputError(f"{place}: {word!r:.40} is not in the line of items")
        _refuse_repeats(place, words)
        if any(items[number[word]].primary for word in words):
            options.append([number[word] for word in words])
        else:
            idle.append(place)
    if idle:
        more = f", like {len(idle) - 1:,} more" * (len(idle) > 1)
        note(f"{idle[0]}: the option has no primary item, and is left out{more}")
    return BareCover(items, options, name)


def _items(place: str, words: list[str]) -> list[Item]:
    items, primary = [], True
    for word in words:
        if word == "|" and primary:
            primary = False
            continue
        if not (match := _ITEM.fullmatch(word)):
            raise InputError(f"{place}: {word!r:.40} is not an item such as a, 2|a or 1:3|a")
        most = int(match[2] or 1)
        least = int(match[1] or most * primary)
        if match[2] and not primary:
            raise InputError(
                f"{place}: the secondary item {match[3]:.40} cannot have a multiplicity"
            )
        if least > most:
            raise InputError(f"{place}: item {match[3]:.40} cannot be used {least} to {most} times")
        items.append(Item(match[3], least, most, primary))
    _refuse_repeats(place, [item.name for item in items])
    return items


def _refuse_repeats(place: str, names: list[str]) -> None:
    if len(set(names)) < len(names):
        raise InputError(f"{place}: item {Counter(names).most_common(1)[0][0]:.40} is listed twice")


class Problem(NamedTuple):
    """Items by name. The placements come first among the options, and one ruled out is empty."""

    primary: list[str]
    secondary: list[str]
    options: list[list[str]]


def dlx_text(problem: Problem, comments: Iterable[str] = ()) -> str:
    """Return the DLX file of a problem."""
    primary, secondary, options = problem
    if not primary:
        primary, options = ["!"], [*options, ["!"]]
    items = [*primary, "|", *secondary] if secondary else primary
    lines = [*(f"| {line}" for line in comments), *map(" ".join, [items, *filter(None, options)])]
    return "".join(f"{line}\n" for line in lines)


def dlx_problem(cover: Placements) -> Problem:
    """Return the exact cover that has one solution for each tiling."""
    if isinstance(problem := cover.instance, BareCover):
        names = [item.name for item in problem.items]
        primary = [_spelled(*item[:3]) for item in problem.items if item.primary]
        options = [[names[item] for item in option] for option in problem.options]
        return Problem(primary, names[len(primary) :], options)
    cells = _cell_names(cover)
    required, placements = cover.required.tolist(), as_lists(cover.start, cover.items)
    primary = [name for name, needed in zip(cells, required, strict=True) if needed]
    secondary = [name for name, needed in zip(cells, required, strict=True) if not needed]
    options = [[cells[i] for i in items] for items in placements]
    # DLX never picks an option without a primary item, so optional cells then get slack options.
    if not all(any(required[i] for i in items) for items in placements):
        options += [[name] for name in secondary]
        primary, secondary = primary + secondary, []
    return _with_counts(cover, primary, secondary, options)


def _with_counts(
    cover: Placements, primary: list[str], secondary: list[str], options: list[list[str]]
) -> Problem:
    """Add an item for each piece count, and for each constraint of a rule."""
    names = _piece_names(cover)
    counts = {
        names[k]: Constraint(cover.literals_of(k), *ends) for k, *ends in cover.multiplicities
    }
    counts |= {f"%{number:x}": each for number, each in enumerate(cover.constraints)}
    # "Not j" is an option too, which shares one primary item with option j.
    holder = {x: options[x - 1] for x in range(1, cover.n_options + 1)}
    for x in sorted({x for constraint in cover.constraints for x in constraint.literals if x < 0}):
        primary.append(link := f"~{-x:x}")
        holder[-x].append(link)
        holder[x] = [link]
        options.append(holder[x])
    banned = set()
    for name, (literals, low, high) in counts.items():
        for x in literals:
            holder[x].insert(0, name)
        # A count that cannot be met leaves an item that is in no option.
        if low > high or not high:
            banned.add(name)
        if low > high or high == 1:
            (primary if low else secondary).append(name)
        elif high:
            primary.append(f"{low}:{high}|{name}")
    return Problem(primary, secondary, [option * banned.isdisjoint(option) for option in options])


def _spelled(name: str, least: int, most: int) -> str:
    return name if least == most == 1 else f"{least}:{most}|{name}"


def _cell_names(cover: Placements) -> list[str]:
    """Name the cells ``row,col``, or by their numbers where that would be too long."""
    names = [",".join(map(str, cell)) for cell in cover.cells.tolist()]
    return (
        names if all(len(name) <= 8 for name in names) else [f"@{i:x}" for i in range(len(names))]
    )


def _piece_names(cover: Placements) -> list[str]:
    """Keep the names that are legal and cannot be taken for a cell's; number the others."""
    return [
        piece.name if re.fullmatch(r"[A-Za-z0-9_-]{1,8}", piece.name) else f"#{kind}"
        for kind, piece in enumerate(cover.pieces)
    ]
