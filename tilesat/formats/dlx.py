"""Read and write exact covers in the text form of Knuth's DLX programs.

The first line lists the primary items, then ``|`` and the secondary ones; each further line is an
option. A name has at most 8 bytes. Multiplicities (``2:3|name``) need DLX3 or its kin, and
colours (``name:colour``, on secondary items) need DLX2.

Primary items are the required ones, and secondary items are covered at most once. Items that an
export makes up start with a sign that no piece's name is allowed to have there: ``@`` for a
numbered cell, ``#`` for a numbered piece, ``%`` for a constraint and ``~`` for a negated option.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from tilesat.cover.asking import Decodable
from tilesat.cover.exact_cover import Constraint
from tilesat.cover.named_cover import Item, NamedCover
from tilesat.cover.placements import Placements
from tilesat.errors import InputError, note
from tilesat.formats.alphabets import MARKS
from tilesat.model.arrays import as_lists

#: An item as the first line lists it: ``name``, ``most|name`` or ``least:most|name``.
_ITEM = re.compile(r"(?:(?:(?P<least>[0-9]{1,18}):)?(?P<most>[0-9]{1,18})\|)?(?P<name>[^:|]+)")
#: So many characters show whether a text is an exact cover. They hold a line of 100,000 items.
_SAMPLE_LENGTH = 1_000_000
#: The most bytes that Knuth's programs allow in a name.
_LONGEST_NAME = 8
#: A piece's name that is legal for an item, and cannot be taken for a cell's.
_USABLE_NAME = re.compile(rf"[A-Za-z0-9_-]{{1,{_LONGEST_NAME}}}")


def is_dlx(text: str) -> bool:
    r"""Say whether a text begins as an exact cover does, and as no picture would.

    >>> is_dlx("a b c\na\nb c\n"), is_dlx("o x\nx o\n")
    (True, False)
    """
    sample = text
    if len(text) > _SAMPLE_LENGTH:
        sample = text[:_SAMPLE_LENGTH].rpartition("\n")[0]
    lines = list(_words_by_line(sample).values())
    if len(lines) < 2:
        return False
    # The items without their multiplicities, and the words of the options without their colours.
    names = [word.rpartition("|")[2] for word in lines[0] if word != "|"]
    used = {word.partition(":")[0] for option in lines[1:] for word in option}
    has_repeats = len(set(names)) < len(names)
    if len(names) < 2 or has_repeats or not used.issubset(names):
        return False
    # The text parses as an exact cover, but so do some pictures with spaces between their cells. A
    # `>` is left out because it may only quote the picture, as in mail.
    marks = set("".join(used)) - {">"}
    is_grid = len({len(words) for words in lines}) == 1
    has_bar = "|" in sample
    is_drawn = marks <= MARKS or "#" in used
    may_be_picture = is_drawn or (not has_bar and (is_grid or len(marks) < 3))
    return not may_be_picture


def _words_by_line(text: str) -> dict[int, list[str]]:
    """Return the words of each line by its number, leaving out empty lines and comments."""
    lines = {}
    for number, line in enumerate(text.split("\n"), 1):
        words = line.split()
        if words and not words[0].startswith("|"):
            lines[number] = words
    return lines


def parse_dlx(text: str, source: str, name: str = "") -> NamedCover:
    """Read a problem. As in Knuth's programs, an option without a primary item is left out.

    >>> parse_dlx("| a comment\\na 1:2|b | c\\na b\\nb c\\n", "the text").options
    ((0, 1), (1, 2))
    """
    lines = [(f"{source}, line {number}", words) for number, words in _words_by_line(text).items()]
    if not lines:
        raise InputError(f"{source} has no line of items")
    items = _parse_items(*lines[0])
    number_of = {item.name: number for number, item in enumerate(items)}
    options = []
    colours = []
    left_out = []
    for where, words in lines[1:]:
        option, own_colours = _parse_option(where, words, items, number_of)
        if any(items[number].primary for number in option):
            options.append(option)
            colours.append(own_colours)
        else:
            left_out.append(where)
    if left_out:
        more = f", like {len(left_out) - 1:,} more" if len(left_out) > 1 else ""
        note(f"{left_out[0]}: the option has no primary item, and is left out{more}")
    return NamedCover.of(items, options, name, colours)


def _parse_items(where: str, words: list[str]) -> list[Item]:
    """Read the line of items, in which the first ``|`` ends the primary ones."""
    items = []
    primary = True
    for word in words:
        if word == "|" and primary:
            primary = False
        else:
            items.append(_parse_item(where, word, primary=primary))
    _refuse_repeats(where, [item.name for item in items])
    return items


def _parse_item(where: str, word: str, *, primary: bool) -> Item:
    match = _ITEM.fullmatch(word)
    if not match:
        raise InputError(f"{where}: {word!r:.40} is not an item such as a, 2|a or 1:3|a")
    name = match["name"]
    if not primary:
        if match["most"]:
            raise InputError(f"{where}: the secondary item {name:.40} cannot have a multiplicity")
        return Item(name, least=0, most=1, primary=False)
    most = int(match["most"] or 1)
    least = int(match["least"] or most)
    if least > most:
        raise InputError(f"{where}: item {name:.40} cannot be used {least} to {most} times")
    return Item(name, least, most, primary=True)


def _parse_option(
    where: str, words: list[str], items: list[Item], number_of: dict[str, int]
) -> tuple[list[int], dict[int, str]]:
    """Return the numbers of the items that an option's line names, and the colours of some."""
    numbers = []
    colours = {}
    for word in words:
        name, colon, colour = word.partition(":")
        if name not in number_of:
            raise InputError(f"{where}: {name or word!r:.40} is not in the line of items")
        number = number_of[name]
        numbers.append(number)
        if colon and items[number].primary:
            raise InputError(f"{where}: {word!r:.40} gives a colour to a primary item")
        if colon and not colour:
            raise InputError(f"{where}: {word!r:.40} has no colour after its colon")
        if colon:
            colours[number] = colour
    if len(set(numbers)) < len(numbers):
        _refuse_repeats(where, [items[number].name for number in numbers])
    return numbers, colours


def _refuse_repeats(where: str, names: list[str]) -> None:
    if len(set(names)) < len(names):
        repeated, _ = Counter(names).most_common(1)[0]
        raise InputError(f"{where}: item {repeated:.40} is listed twice")


class DlxProblem(NamedTuple):
    """An exact cover as a DLX file spells it, with its items by name.

    The placements come first among the options. One that is ruled out is empty, so that the others
    keep their numbers.
    """

    primary: list[str]
    secondary: list[str]
    options: list[list[str]]


def dlx_text(problem: DlxProblem, comments: Iterable[str] = ()) -> str:
    """Return the DLX file of a problem."""
    primary, secondary, options = problem
    if not primary:
        # The format needs a primary item. This one has a single option, so it changes no count.
        primary = ["!"]
        options = [*options, ["!"]]
    items = [*primary, "|", *secondary] if secondary else primary
    lines = [f"| {comment}" for comment in comments]
    lines.append(" ".join(items))
    lines += [" ".join(option) for option in options if option]
    return "".join(f"{line}\n" for line in lines)


def dlx_problem(cover: Decodable) -> DlxProblem:
    """Return the exact cover that has one solution for each tiling."""
    if isinstance(cover, NamedCover):
        return _problem_as_read(cover)
    return _with_counts(_problem_of_cells(cover), cover)


def _problem_as_read(cover: NamedCover) -> DlxProblem:
    items = cover.named_items
    names = [item.name for item in items]
    primary = [_spelled(item.name, item.least, item.most) for item in items if item.primary]
    options = [cover.words_of(option) for option in range(cover.n_options)]
    return DlxProblem(primary, names[len(primary) :], options)


def _problem_of_cells(cover: Placements) -> DlxProblem:
    """Return the problem with an item for each cell and an option for each placement."""
    names = _cell_names(cover)
    required = cover.required.tolist()
    placements = as_lists(cover.start, cover.items)
    primary = [name for name, needed in zip(names, required, strict=True) if needed]
    secondary = [name for name, needed in zip(names, required, strict=True) if not needed]
    options = [[names[cell] for cell in cells] for cells in placements]
    if all(any(required[cell] for cell in cells) for cells in placements):
        return DlxProblem(primary, secondary, options)
    # DLX never picks an option without a primary item. So the optional cells become primary, and
    # each gets a slack option that leaves it empty.
    slack = [[name] for name in secondary]
    return DlxProblem(primary + secondary, [], options + slack)


def _with_counts(problem: DlxProblem, cover: Placements) -> DlxProblem:
    """Add an item for each piece count and each constraint of a rule.

    The item goes into each option that it counts, and its multiplicity is the count. The lists of
    ``problem`` are changed in place.
    """
    option_of = _options_by_literal(problem, cover)
    primary, secondary, options = problem
    banned = set()  # The items whose options can never be chosen.
    for name, (literals, least, most) in _counts_by_name(cover).items():
        for literal in literals:
            option_of[literal].insert(0, name)
        items = primary if least else secondary
        if least > most:
            # A count that cannot be met leaves an item that is in no option.
            banned.add(name)
            items.append(name)
        elif most == 0:
            banned.add(name)
        elif most == 1:
            items.append(name)
        else:
            primary.append(_spelled(name, least, most))
    allowed = [option if banned.isdisjoint(option) else [] for option in options]
    return DlxProblem(primary, secondary, allowed)


def _options_by_literal(problem: DlxProblem, cover: Placements) -> dict[int, list[str]]:
    """Return the option that makes each literal true, adding those that ``problem`` lacks.

    A negative literal, "not j", gets an option that shares a new primary item with option j, so
    that exactly one of the two is chosen.
    """
    option_of = dict(enumerate(problem.options[: cover.n_options], 1))
    literals = {literal for constraint in cover.constraints for literal in constraint.literals}
    for negative in sorted(literal for literal in literals if literal < 0):
        shared_item = f"~{-negative:x}"
        problem.primary.append(shared_item)
        option_of[-negative].append(shared_item)
        option_of[negative] = [shared_item]
        problem.options.append(option_of[negative])
    return option_of


def _counts_by_name(cover: Placements) -> dict[str, Constraint]:
    """Return the piece counts and the constraints of the rules, each by the name of its item."""
    names = _piece_names(cover)
    counts = {}
    for kind, least, most in cover.multiplicities:
        counts[names[kind]] = Constraint(cover.literals_of(kind), least, most)
    for number, constraint in enumerate(cover.constraints):
        counts[f"%{number:x}"] = constraint
    return counts


def _spelled(name: str, least: int, most: int) -> str:
    """Return a primary item as the first line lists it."""
    return name if (least, most) == (1, 1) else f"{least}:{most}|{name}"


def _cell_names(cover: Placements) -> list[str]:
    """Name the cells ``row,col``, or by their numbers where that would be too long."""
    names = [",".join(map(str, cell)) for cell in cover.cells.tolist()]
    if all(len(name) <= _LONGEST_NAME for name in names):
        return names
    return [f"@{number:x}" for number in range(len(names))]


def _piece_names(cover: Placements) -> list[str]:
    """Keep the names that can be used for items, and number the others."""
    return [
        piece.name if _USABLE_NAME.fullmatch(piece.name) else f"#{kind}"
        for kind, piece in enumerate(cover.pieces)
    ]
