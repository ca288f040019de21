"""How long each search would take to count a cover, by random probes, and the race that follows.

The times for a node were measured on one machine. Only their ratios matter much.
"""

import math
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.search.probes import Prober
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.gaps import strict
from tilesat.cover.orders import frontier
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
#: A sweep's time doubles with every so many bits of its states, from so many seconds at no bits.
_BITS_A_DOUBLING = 2.5
_SHORTEST_SWEEP = 2e-4
#: Wide states may still be few, so no sweep is expected to take longer than this.
_LONGEST_SWEEP = 60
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


def outlooks(laid_out: ExactCover, cover: ExactCover, on_bit_sets: str = "masks") -> list[Outlook]:
    """Return the searches of a cover without constraints, the quickest first.

    ``laid_out`` is the cover as `bitboard` sees it. ``on_bit_sets`` is the solver that takes the
    item with the fewest options, if no piece may be used twice.
    """
    found = []
    reach = laid_out.items[laid_out.start[1:] - 1] - laid_out.items[laid_out.start[:-1]]
    if reach.max(initial=0) <= _BITBOARD_REACH and on_bit_sets != "bitboard":
        nodes = Prober(strict(laid_out)).nodes_by_first_item()
        found.append(Outlook("bitboard", nodes * _BITBOARD_SECONDS_A_NODE))
        if found[0].seconds < _QUICK / 2:
            return found
    searched = strict(cover)
    seconds_a_node = _MASKS_SECONDS_A_NODE + cover.n_options * _MASKS_SECONDS_AN_OPTION
    seconds = Prober(searched).nodes_by_fewest_options() * seconds_a_node
    if np.all(searched.most <= 1):
        found.append(Outlook(on_bit_sets, seconds))
    else:
        found.append(Outlook("dlx", seconds * _DLX_SLOWNESS))
    return sorted(found, key=lambda outlook: outlook.seconds)


def _sweep_seconds(laid_out: ExactCover) -> float:
    counter_bits = sum(most.bit_length() for _, _, most in laid_out.multiplicities)
    bits = frontier(laid_out).max(initial=0) + counter_bits
    doublings = min(bits / _BITS_A_DOUBLING, math.log2(_LONGEST_SWEEP / _SHORTEST_SWEEP))
    return float(_SHORTEST_SWEEP * 2**doublings)


def race_to_count(searches: list[Outlook], laid_out: ExactCover) -> Race:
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
    favour = best.seconds / _sweep_seconds(laid_out)
    share = float(np.clip(favour, 1 / _MOST_FAVOUR, _MOST_FAVOUR))
    budget = {"max_states": _SWEEP_STATES} if best.seconds < _WILL_END else {}
    sweep = Attempt("profile", budget, share=share, delay=0 if favour > 1 else _QUICK)
    return race(favourite, sweep, *rivals)
