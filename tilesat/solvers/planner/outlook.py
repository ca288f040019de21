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
#: A search of fewer seconds is *quick*. No other search starts before that time.
_QUICK = 1
#: The seconds after which a sweep starts that is not the favourite.
_HEAD_START = 0.3
#: A search of so many seconds begins without asking whether there is any solution.
SOON = 100
#: A sweep's time doubles with every so many bits of its states, from so many seconds at no bits.
_BITS_A_DOUBLING = 2.5
_SHORTEST_SWEEP = 2e-4
#: Wide states may still be few, so no sweep is expected to take longer than this.
_LONGEST_SWEEP = 3_000
#: Beside a search that will end within so many seconds, the sweep gives up after so many states.
_WILL_END = 3_000
_SWEEP_STATES = 30_000_000
#: That is trusted only on up to so many items, since probes seldom reach the leaves of a deep tree.
_SHALLOW = 100
#: No entrant gets more than so many times the share of the likeliest search, or fewer than 1 in so
#: many.
_MOST_FAVOUR = 8


class Outlook(NamedTuple):
    """A search, and the seconds that it is expected to take."""

    solver: str
    seconds: float


def outlooks(
    laid_out: ExactCover, cover: ExactCover, on_bit_sets: str = "masks", symmetries: int = 1
) -> list[Outlook]:
    """Return the searches of a cover without constraints, the quickest first.

    ``laid_out`` is the cover as `bitboard` sees it. ``on_bit_sets`` is the solver that takes the
    item with the fewest options, if no piece may be used twice. `bitboard` gains a factor for the
    ``symmetries`` that it can break.
    """
    found = []
    reach = laid_out.items[laid_out.start[1:] - 1] - laid_out.items[laid_out.start[:-1]]
    if reach.max(initial=0) <= _BITBOARD_REACH and on_bit_sets != "bitboard":
        nodes = Prober(strict(laid_out)).nodes_by_first_item()
        found.append(Outlook("bitboard", nodes * _BITBOARD_SECONDS_A_NODE / symmetries))
        if found[0].seconds < _QUICK / 2:
            return found
    searched = strict(cover)
    seconds_a_node = _MASKS_SECONDS_A_NODE + cover.n_options * _MASKS_SECONDS_AN_OPTION
    seconds = Prober(searched).nodes_by_fewest_options() * seconds_a_node
    if np.all(searched.most <= 1):
        gain = symmetries if on_bit_sets == "bitboard" else 1
        found.append(Outlook(on_bit_sets, seconds / gain))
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
    favourite = Attempt(best.solver, parallel=True, expected=best.seconds)
    rivals = [
        Attempt(other.solver, share=(best.seconds / other.seconds) ** 2 / 2, delay=_QUICK)
        for other in others
        if other.seconds < best.seconds * _MOST_FAVOUR
    ]
    # Either estimate may be out by a factor of ten, so the shares differ much less than they do.
    favour = (best.seconds / _sweep_seconds(laid_out)) ** (1 / 3)
    # A search that should end at once and does not has deep branches that the probes have missed.
    least_share = 1 / 2 if best.seconds < _QUICK else 1 / _MOST_FAVOUR
    share = float(np.clip(favour, least_share, _MOST_FAVOUR))
    will_end = best.seconds < _WILL_END and laid_out.n_items <= _SHALLOW
    budget = {"max_states": _SWEEP_STATES} if will_end and share < 1 else {}
    sweep = Attempt("profile", budget, share=share, delay=0 if share > 1 else _HEAD_START)
    return race(favourite, sweep, *rivals)
