"""A *course*: a cover in one order of its items, made ready to be swept at any width."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tilesat.algorithms.frontier.keys import Key, zero_key
from tilesat.algorithms.frontier.profile.passes import keys_of, patterns_of
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.steps import Move, Veto
from tilesat.algorithms.frontier.thinned.guess import forms_of
from tilesat.algorithms.frontier.thinned.kernel import Layer, Steps
from tilesat.algorithms.frontier.thinned.odds import Odds, odds_of
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.gaps import NONE, StrictCover, strict
from tilesat.model.arrays import Array, starts_of

#: The bytes that a step takes for each state and move, apart from keys. Most go to the hash table.
_BYTES_AN_EDGE = 70
#: Shorter keys are padded to so many words, so that one compiled kernel serves nearly all boards.
_USUAL_WORDS = 2
#: A move that no state takes.
_IMPOSSIBLE = Move(test=0, want=1, delta=0)
#: Belief propagation is given this in place of the logarithm of a weight of 0.
_LOG_OF_NOTHING = -30.0


@dataclass(frozen=True, eq=False)
class Course:
    """The ``steps`` of a sweep, and the option that each of its moves lays, or ``NONE``."""

    steps: Steps
    move_option: Array
    n_options: int
    words: int

    @classmethod
    def unguided(cls, cover: ExactCover) -> Course:
        """Return a course without a guess, for a sweep that is never thinned."""
        program = Program(cover)
        first_move = _first_moves(program)
        no_gains = np.zeros((first_move[-1], 1), np.float32)
        return cls._of(program, np.zeros(cover.n_options), first_move, no_gains)

    @classmethod
    def guided(
        cls, cover: ExactCover, orders: Sequence[Array], log_weights: Array, memory: float
    ) -> list[Course]:
        """Return a course with a guess for each order of the items. Each option has a weight."""
        as_given = strict(cover)
        odds = odds_of(as_given, _by_origin(log_weights, as_given.origin).clip(_LOG_OF_NOTHING))
        courses = []
        for order in orders:
            program = Program(cover.reordered(order))
            own_odds = _reordered(odds, as_given, program.cover, order)
            first_form, forms = forms_of(program, own_odds, memory / (2 * len(orders)))
            courses.append(cls._of(program, log_weights, first_form, forms))
        return courses

    @classmethod
    def _of(cls, program: Program, log_weights: Array, first_form: Array, forms: Array) -> Course:
        moves = [move for step in program.steps for move in step.moves]
        strict_options = np.array([move.option for move in moves], np.int64)
        move_option = np.append(program.cover.origin, NONE)[strict_options]
        log_weight = _by_origin(log_weights, move_option)
        for weightless in np.flatnonzero(log_weight == -np.inf):
            moves[weightless] = _IMPOSSIBLE
        vetoes_by_step = [_vetoes(program, step.vetoes, step.item) for step in program.steps]
        all_vetoes = [veto for vetoes in vetoes_by_step for veto in vetoes]
        words = max(program.words, _USUAL_WORDS)
        patterns, pattern_ends = patterns_of(all_vetoes, words)
        steps = Steps(
            first_move=_first_moves(program),
            moves=keys_of(moves, words),
            log_weight=log_weight,
            first_veto=starts_of(np.array([len(vetoes) for vetoes in vetoes_by_step], np.int64)),
            first_pattern=np.append(0, pattern_ends),
            patterns=patterns,
            first_form=first_form,
            forms=forms,
        )
        return cls(steps, move_option, program.source.n_options, words)

    @property
    def n_steps(self) -> int:
        """The number of steps."""
        return len(self.steps.first_move) - 1

    @property
    def zero(self) -> Key:
        """The key with which every sweep starts and ends."""
        return zero_key(self.words, longest_tuple=_USUAL_WORDS)

    @property
    def origin(self) -> Layer:
        """The layer before the first step."""
        return Layer(np.zeros((1, self.words), np.uint64), np.zeros(1), np.zeros(1, np.float32))

    @property
    def bytes_a_state(self) -> int:
        """A bound on the memory that a step takes for each state of the layer before it."""
        most_forms = int(np.diff(self.steps.first_form).max(initial=1))
        most_moves = int(np.diff(self.steps.first_move).max(initial=1))
        return 4 * most_forms + most_moves * (_BYTES_AN_EDGE + 8 * self.words)

    def offsets(self, seed: Sequence[int]) -> Array:
        """Return the random number for each step of one sweep."""
        return np.random.default_rng(seed).random(self.n_steps)


def log_count_in(last: Layer) -> float:
    """Return the natural logarithm of the count in the layer that ends a sweep."""
    return float(last.log_count[0]) if len(last.keys) else -math.inf


def _first_moves(program: Program) -> Array:
    return starts_of(np.array([len(step.moves) for step in program.steps], np.int64))


def _vetoes(program: Program, needed: Sequence[Veto], item: int) -> Sequence[Veto]:
    return needed if item == NONE else [*needed, *program.dead_ends(item)]


def _by_origin(values: Array, origins: Array) -> Array:
    """Return the value of each of some options, and 0 for ``NONE``."""
    picked: Array = np.append(values, 0.0)[origins]
    return picked


def _reordered(odds: Odds, old: StrictCover, new: StrictCover, order: Array) -> Odds:
    """Return the odds in the cover whose item ``i`` is the old cover's item ``order[i]``."""
    old_rank = _canonical_order(old, np.arange(old.n_items))
    new_rank = _canonical_order(new, order)
    share = np.empty_like(odds.share)
    share[new_rank] = odds.share[old_rank]
    return odds._replace(share=share, log_offers=odds.log_offers[order])


def _canonical_order(cover: StrictCover, item_names: Array) -> Array:
    """Return the options: first the gaps by their items' names, then the rest by their origins."""
    first_items = item_names[cover.items[cover.start[:-1]]]
    return np.lexsort((first_items, cover.origin))
