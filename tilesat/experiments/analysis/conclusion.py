"""What the tests say about the strategy that ranks first, in words."""

from tilesat.errors import printable
from tilesat.experiments.analysis import inference
from tilesat.experiments.analysis.inference import Comparison
from tilesat.experiments.analysis.scoreboard import Scoreboard

#: A sentence names so many rivals, and counts the others.
_MOST_NAMED = 6


def conclusion(best: str, comparisons: list[Comparison], board: Scoreboard) -> str:
    """Say whether the ``best`` strategy beats its rivals significantly; "" if it has none."""
    rivals = [pair for pair in comparisons if pair.a == best and pair.b not in board.disqualified]
    if not rivals:
        return ""
    if rivals[0].obstacle == inference.TOO_FEW:  # All pairs have this obstacle, or none has.
        needed = inference.instances_needed(len(comparisons))
        return (
            f"There are too few {board.sampled_noun} for any difference to show: "
            f"{len(board.solvers)} strategies take at least {needed}, "
            f"and these runs have {board.sample_size}."
        )
    close = [pair.b for pair in rivals if pair.p >= inference.LEVEL and not pair.obstacle]
    starved = [pair.b for pair in rivals if pair.obstacle == inference.STARVED]
    sentences = []
    if close:
        sentences.append(f"There is no clear difference between {best} and {_any_of(close)}.")
    if starved:
        sentences.append(f"The lead of {best} over {_any_of(starved)} may be due to starved runs.")
    if not sentences:
        sentences.append(f"{best} is better than each of the others.")
    if board.samples_seeds:
        sentences.append("That rests on the seeds of one instance, and says nothing of others.")
    return printable(" ".join(sentences))


def _any_of(solvers: list[str]) -> str:
    named = solvers[:_MOST_NAMED]
    if len(solvers) > _MOST_NAMED:
        named.append(f"{len(solvers) - _MOST_NAMED} more")
    return " or ".join(named)
