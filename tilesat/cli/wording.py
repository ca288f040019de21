"""Instances and results in words."""

from collections import defaultdict

from tilesat.errors import shortened
from tilesat.model import (
    BareCover,
    Board,
    Counted,
    Crosscheck,
    Instance,
    Optimal,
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


def counted(number: int, noun: str) -> str:
    """Return a number with its noun.

    >>> counted(1, "hole"), counted(2, "hole")
    ('1 hole', '2 holes')
    """
    return f"{digits(number)} {noun}{'s' * (number != 1)}"


def instance_lines(instance: Instance, pieces: bool) -> list[str]:
    """Return what was read."""
    if isinstance(instance, BareCover):
        secondary = sum(not item.primary for item in instance.items)
        items = counted(len(instance.items), "item") + f" ({secondary} secondary)" * bool(secondary)
        return [f"exact cover: {items}, {counted(len(instance.options), 'option')}"]
    rules = [f"rules: {shortened('; '.join(map(str, instance.rules)), 300)}"] * bool(instance.rules)
    return [board_line(instance.board), *(piece_lines(instance) + rules) * pieces]


def board_line(board: Board) -> str:
    """Return the size of a board, and how many cells and holes it has."""
    optional = f" ({len(board.optional_array)} optional)" if len(board.optional_array) else ""
    parts = [counted(board.area, "cell") + optional, counted(len(board.hole_array), "hole")]
    if board.wrap:
        axes = " and ".join(map(str, board.wrap))
        parts.append(f"wrapped along {'axes' if board.wrap[1:] else 'axis'} {axes}")
    return f"board: {board.label}, {', '.join(parts)}"


def piece_lines(instance: Instance) -> list[str]:
    """Return the pieces, grouped by their rules, and those placed beforehand."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for piece in instance.pieces:
        rules = f", {piece.turn}" * bool(piece.turn) + f", weight {piece.weight}" * (
            piece.weight != 1
        )
        drawn = "" if in_catalogue(piece) else f" [{counted(piece.area, 'cell')}]"
        groups[piece.supply, rules].append(piece.name + drawn)
    parts = [
        f"{_listed(names)} ({supply}{' of each' * (len(names) > 1)}{rules})"
        for (supply, rules), names in groups.items()
    ]
    placed = [f"placed: {usage(instance.placed)}"] if len(instance.placed) else []
    return [f"pieces: {'; '.join(parts) or 'none'}", *placed]


def _listed(names: list[str]) -> str:
    whole = [name for name, own in catalogue.SETS.items() if tuple(names) == own and len(own) > 20]
    return f"the {len(names)} {whole[0]}" if whole else ", ".join(names)


def usage(tiling: Tiling) -> str:
    """Return how many pieces of each kind a packing uses."""
    uses = tiling.uses()
    if len(uses) > 1 and set(uses.values()) == {1}:
        return f"{len(tiling)} pieces, all different"
    kinds = ", ".join(f"{times} of {name}" for name, times in uses.items())
    return counted(len(tiling), "piece") + (f" ({kinds})" if len(uses) > 1 else "")


def headline(result: Result, noun: str) -> str:
    """Return what a result says."""
    match result:
        case Tileable(tiling) if isinstance(result.instance, BareCover):
            return f"tileable: {counted(len(tiling), 'option')}"
        case Tileable(tiling):
            return f"tileable: {usage(tiling)}"
        case Untileable(reason, core=tuple()):
            return f"untileable: {reason}\n{result._core_in_words()}"
        case Untileable(reason) | Verdict(_, reason):
            return f"{result.status}: {reason}"
        case Counted(count, mod, by):
            rows = [f"  with {copies}: {digits(n)}" for copies, n in (by or {}).items()]
            return "\n".join(
                [counted(count, noun) + (f", modulo {digits(mod)}" if mod else ""), *rows]
            )
        case Optimal(value, tiling):
            return f"optimal: {value}, with {usage(tiling)} on {counted(tiling.area, 'cell')}"
        case Unknown():
            return _unknown(result, noun)
        case Crosscheck():
            return _crosscheck(result)
    return result.status


def _unknown(result: Unknown, noun: str) -> str:
    parts = [f"unknown: the {result.cause} limit was reached"]
    if result.at_least:
        parts.append(f"at least {counted(result.at_least, noun)}")
    ends = zip(("at least", "at most"), result.bounds or (), strict=False)
    if bounds := [f"{side} {bound}" for side, bound in ends if bound is not None]:
        parts.append(f"the optimum is {' and '.join(bounds)}")
    return "; ".join(parts)


def _crosscheck(result: Crosscheck) -> str:
    rows = {name: "no packing" if n is None else digits(n) for name, n in result.counts.items()}
    apart = {"failed": result.failed, "cut off": result.cut_off, "declined": result.declined}
    for outcome, reasons in apart.items():
        rows |= {name: f"{outcome}: {reason}" for name, reason in reasons.items()}
    width = max(map(len, rows), default=0)
    answers = f"{counted(len(result.counts), 'solver')} answered"
    verdict = {
        "agree": f"{answers} alike",
        "disagree": "a solver failed" if result.failed else "the answers differ",
        "unknown": f"{answers}, and a comparison needs two",
    }
    lines = [f"  {name:{width}}  {outcome}" for name, outcome in rows.items()]
    return "\n".join([*lines, f"{result.status}: {verdict[result.status]}"])


def explanation(result: Result) -> list[str]:
    """Return the steps of a run, and its statistics."""
    steps = [f"  {step.seconds:8.3f} s  {step.name}: {step.outcome}" for step in result.steps]
    stats = [f"  {name}: {_measure(name, value)}" for name, value in sorted(result.stats.items())]
    return [*["plan:"] * bool(steps), *steps, *["statistics:"] * bool(stats), *stats]


def _measure(name: str, value: object) -> str:
    if name == "peak_memory" and isinstance(value, int | float):
        return f"{value / 1e6:.0f} MB"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
