"""Instances and results in words."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Mapping

from tilesat.cover.named_cover import NamedCover, Problem
from tilesat.errors import shortened
from tilesat.model import (
    Backbone,
    Board,
    Counted,
    Crosscheck,
    Estimated,
    Instance,
    Marginals,
    Optimal,
    Piece,
    Result,
    Tileable,
    Tiling,
    Unknown,
    Untileable,
    Verdict,
    catalogue,
    digits,
)
from tilesat.model.specs import in_catalogue

#: The list of rules is cut to so many characters.
_RULES_WIDTH = 300
#: A set of the catalogue with more pieces than this is called by its name.
_MOST_LISTED = 20
#: A lower bound is written out up to so many digits.
_MOST_FIGURES = 20
_HEAT_KEY = "key: from frozen (0, blue) to free (9, red); --json lists the placements"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun.

    >>> counted(1, "hole"), counted(2, "hole")
    ('1 hole', '2 holes')
    """
    ending = "" if number == 1 else "s"
    return f"{digits(number)} {noun}{ending}"


def counted_thing(flags: Mapping[str, object]) -> str:
    """Return the noun for what a command with some flags counts.

    >>> counted_thing({"weighted": True, "maximal": True})
    'weighted maximal packing'
    """
    adjectives = [flag for flag in ("distinct", "weighted", "maximal") if flags.get(flag)]
    return " ".join([*adjectives, "packing" if flags.get("maximal") else "tiling"])


def problem_lines(instance: Problem, *, pieces: bool) -> list[str]:
    """Return what was read: the board and, if ``pieces`` is true, the pieces and the rules."""
    if isinstance(instance, NamedCover):
        return [_cover_line(instance)]
    lines = [_board_line(instance.board)]
    if not pieces:
        return lines
    lines.append(_pieces_line(instance))
    if len(instance.placed):
        lines.append(f"placed: {_usage(instance.placed)}")
    if instance.rules:
        rules = "; ".join(map(str, instance.rules))
        lines.append(f"rules: {shortened(rules, _RULES_WIDTH)}")
    return lines


def _cover_line(cover: NamedCover) -> str:
    items = counted(len(cover.named_items), "item")
    if secondary := sum(not item.primary for item in cover.named_items):
        items += f" ({secondary} secondary)"
    return f"exact cover: {items}, {counted(len(cover.options), 'option')}"


def _board_line(board: Board) -> str:
    """Return the size of a board, and how many cells and holes it has."""
    cells = counted(board.area, "cell")
    if optional := len(board.optional_array):
        cells += f" ({optional} optional)"
    line = f"board: {board.label}, {cells}, {counted(len(board.hole_array), 'hole')}"
    if board.wrap:
        noun = "axis" if len(board.wrap) == 1 else "axes"
        line += f", wrapped along {noun} {' and '.join(map(str, board.wrap))}"
    return line


def _pieces_line(instance: Instance) -> str:
    """Return the pieces. Those with the same supply, turns and weight are named together."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for piece in instance.pieces:
        groups[piece.supply, _turn_and_weight(piece)].append(_piece_name(piece))
    parts = []
    for (supply, turn_and_weight), names in groups.items():
        of_each = " of each" if len(names) > 1 else ""
        parts.append(f"{_listed(names)} ({supply}{of_each}{turn_and_weight})")
    return f"pieces: {'; '.join(parts) or 'none'}"


def _turn_and_weight(piece: Piece) -> str:
    """Return a piece's turn and weight, each after a comma, unless it has the default."""
    words = ""
    if piece.turn:
        words += f", {piece.turn}"
    if piece.weight != 1:
        words += f", weight {piece.weight}"
    return words


def _piece_name(piece: Piece) -> str:
    if in_catalogue(piece):
        return piece.name
    return f"{piece.name} [{counted(piece.area, 'cell')}]"


def _listed(names: list[str]) -> str:
    if len(names) > _MOST_LISTED:
        for set_name, members in catalogue.SETS.items():
            if tuple(names) == members:
                return f"the {len(names)} {set_name}"
    return ", ".join(names)


def _usage(tiling: Tiling) -> str:
    """Return how many pieces of each kind a packing uses."""
    uses = tiling.uses()
    total = counted(len(tiling), "piece")
    if len(uses) <= 1:
        return total
    if all(times == 1 for times in uses.values()):
        return f"{total}, all different"
    kinds = ", ".join(f"{times} of {name}" for name, times in uses.items())
    return f"{total} ({kinds})"


def headline(result: Result, noun: str) -> str:
    """Return what a result says. ``noun`` is what a count counts."""
    match result:
        case Tileable(tiling) if isinstance(result.instance, NamedCover):
            return f"tileable: {counted(len(tiling), 'option')}"
        case Tileable(tiling):
            return f"tileable: {_usage(tiling)}"
        case Untileable(reason) if result.core is not None:
            return f"untileable: {reason}\n{result.core_in_words()}"
        case Untileable(reason) | Verdict(_, reason):
            return f"{result.status}: {reason}"
        case Counted():
            return _count(result, noun)
        case Estimated():
            return f"estimated: {_estimate(result, noun)}{_cut_short(result.cause)}"
        case Marginals():
            return _marginals(result)
        case Backbone():
            return _backbone(result)
        case Optimal(value, tiling):
            return f"optimal: {value}, with {_usage(tiling)} on {counted(tiling.area, 'cell')}"
        case Unknown():
            return _unknown(result, noun)
        case Crosscheck():
            return _crosscheck(result)
    return result.status


def _count(result: Counted, noun: str) -> str:
    total = counted(result.count, noun)
    if result.mod:
        total += f", modulo {digits(result.mod)}"
    by_copies = result.by or {}
    lines = [f"  with {copies}: {digits(count)}" for copies, count in by_copies.items()]
    return "\n".join([total, *lines])


def _estimate(result: Estimated, noun: str) -> str:
    low, high = map(_scientific, result.interval)
    return f"about {_scientific(result.log10)} {noun}s, with the 95% interval {low} to {high}"


def _scientific(log10: float) -> str:
    """Return a number to three figures, given its logarithm. It may be too large for a float.

    >>> _scientific(47.237), _scientific(999.9999)
    ('1.73e47', '1.00e1000')
    """
    exponent = math.floor(log10)
    mantissa, _, carry = f"{10 ** (log10 - exponent):.2e}".partition("e")
    return f"{mantissa}e{exponent + int(carry)}"


def _cut_short(cause: str | None) -> str:
    return f"; the {cause} limit was reached before it came closer" if cause else ""


def _marginals(result: Marginals) -> str:
    shares = f"{result.status}: the shares of {counted(len(result.placements), 'placement')}"
    if result.error is not None:
        shares += f", each within {result.error:.2g} with 95% confidence"
    return f"{_HEAT_KEY}\n{shares}{_cut_short(result.cause)}"


def _backbone(result: Backbone) -> str:
    total = len(result.always) + len(result.never) + len(result.sometimes)
    return (
        f"{_HEAT_KEY}\ntileable: of {counted(total, 'placement')}, every tiling uses "
        f"{len(result.always)} and none uses {len(result.never)}"
    )


def _unknown(result: Unknown, noun: str) -> str:
    parts = [f"unknown: the {result.cause} limit was reached"]
    if result.at_least:
        parts.append(f"at least {_rounded_down(result.at_least, noun)}")
    low, high = result.bounds or (None, None)
    bounds = []
    if low is not None:
        bounds.append(f"at least {low}")
    if high is not None:
        bounds.append(f"at most {high}")
    if bounds:
        parts.append(f"the optimum is {' and '.join(bounds)}")
    return "; ".join(parts)


def _rounded_down(number: int, noun: str) -> str:
    """Return a number with its noun. A very long one is cut to three figures.

    >>> _rounded_down(1239 * 10**40, "tiling")
    '1.23e43 tilings'
    """
    figures = digits(number)
    if len(figures) <= _MOST_FIGURES:
        return counted(number, noun)
    return f"{figures[0]}.{figures[1:3]}e{len(figures) - 1} {noun}s"


def _crosscheck(result: Crosscheck) -> str:
    """Return what each solver said, and then whether they agree."""
    outcomes = {}
    for solver, count in result.counts.items():
        outcomes[solver] = "no packing" if count is None else digits(count)
    for solver, estimate in result.estimates.items():
        outcomes[solver] = _estimate(estimate, "tiling")
    unanswered = {"failed": result.failed, "cut off": result.cut_off, "declined": result.declined}
    for outcome, reasons in unanswered.items():
        for solver, reason in reasons.items():
            outcomes[solver] = f"{outcome}: {reason}"
    lines = _indented_table(outcomes)
    return "\n".join([*lines, f"{result.status}: {_agreement(result)}"])


def _agreement(result: Crosscheck) -> str:
    answered = f"{counted(result.n_answers, 'solver')} answered"
    if result.status == "agree":
        return f"{answered} alike"
    if result.status == "unknown":
        return f"{answered}, and a comparison needs two"
    return "a solver failed" if result.failed else "the answers differ"


def _indented_table(outcomes: dict[str, str]) -> list[str]:
    from tilesat.tables import Lines, Table

    rows = [(solver, Lines(outcome)) for solver, outcome in outcomes.items()]
    text = Table(header=(), rows=rows, text_columns=2).text()
    return textwrap.indent(text, "  ").rstrip().splitlines()


def explanation(result: Result) -> list[str]:
    """Return the steps of a run, and its statistics."""
    lines = []
    if result.steps:
        lines.append("plan:")
        for step in result.steps:
            lines.append(f"  {step.seconds:8.3f} s  {step.name}: {step.outcome}")
    if result.stats:
        lines.append("statistics:")
        for name, value in sorted(result.stats.items()):
            lines.append(f"  {name}: {_statistic(name, value)}")
    return lines


def _statistic(name: str, value: object) -> str:
    if name == "peak_memory" and isinstance(value, int | float):
        return f"{value / 1e6:.0f} MB"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
