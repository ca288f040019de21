"""How long each search would take to count a cover, by random probes, and the race that follows.

The times for a node were measured on one machine. Only their ratios matter much.
"""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.search.probes import Prober
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.gaps import strict
from tilesat.solvers.planner.plan import Attempt, Race, race

_BITBOARD_SECONDS_A_NODE = 15e-9
#: A node of `masks` takes a fixed time, and some more for each option of the cover.
_MASKS_SECONDS_A_NODE = 100e-9
_MASKS_SECONDS_AN_OPTION = 0.2e-9
#: `dlx` searches the same tree as `masks`, so many times more slowly.
_DLX_SLOWNESS = 6
#: `bitboard` takes options whose items lie so close together.
_BITBOARD_REACH = 127
#: A search of so many seconds needs no rival.
_QUICK = 1
#: A search of so many seconds begins without asking whether there is any solution.
SOON = 30
#: Beside a search of so many seconds the sweep gets an equal share, and beside a shorter one less.
_WORTH_A_SWEEP = 8
#: Beside a search that will end within so many seconds, the sweep gives up after so many states.
_WILL_END = 3_000
_SWEEP_STATES = 30_000_000
#: No entrant gets more than so many times the share of the likeliest search, or fewer than 1 in so
#: many.
_MOST_FAVOUR = 8


class Outlook(NamedTuple):
    """A search, and the seconds that it is expected to take."""

    solver: str
    seconds: float


def outlooks(cover: ExactCover, *, on_bit_sets: str = "masks") -> list[Outlook]:
    """Return the searches of a cover without constraints, the quickest first.

    The items must be in the order of `bitboard`. ``on_bit_sets`` is the solver that takes the item
    with the fewest options, if no piece may be used twice.
    """
    searched = strict(cover)
    prober = Prober(searched)
    found = []
    reach = cover.items[cover.start[1:] - 1] - cover.items[cover.start[:-1]]
    if reach.max(initial=0) <= _BITBOARD_REACH and on_bit_sets != "bitboard":
        found.append(Outlook("bitboard", prober.nodes_by_first_item() * _BITBOARD_SECONDS_A_NODE))
        if found[0].seconds < _QUICK / 2:
            return found
    seconds_a_node = _MASKS_SECONDS_A_NODE + cover.n_options * _MASKS_SECONDS_AN_OPTION
    seconds = prober.nodes_by_fewest_options() * seconds_a_node
    if np.all(searched.most <= 1):
        found.append(Outlook(on_bit_sets, seconds))
    else:
        found.append(Outlook("dlx", seconds * _DLX_SLOWNESS))
    return sorted(found, key=lambda outlook: outlook.seconds)


def race_to_count(searches: list[Outlook]) -> Race:
    """Return the race of the likeliest search with the sweep, and with any search that is close."""
    best, *others = searches
    favourite = Attempt(best.solver, parallel=True)
    if best.seconds < _QUICK:
        return race(favourite)
    rivals = [
        Attempt(other.solver, share=(best.seconds / other.seconds) ** 2 / 2, delay=_QUICK)
        for other in others
        if other.seconds < best.seconds * _MOST_FAVOUR
    ]
    share = float(np.clip(best.seconds / _WORTH_A_SWEEP, 1 / _MOST_FAVOUR, _MOST_FAVOUR))
    if best.seconds < _WILL_END:
        sweep = Attempt("profile", {"max_states": _SWEEP_STATES}, share=min(share, 1), delay=0.2)
    else:
        sweep = Attempt("profile", share=share)
    return race(favourite, sweep, *rivals)
