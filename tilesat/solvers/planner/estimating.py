"""The plans for estimates, marginals, backbones and samples.

Each tries what is exact and quick, then asks whether there is a tiling at all, and only then turns
to what is slow or approximate. A thinned sweep could not show that there is none.
"""

from collections.abc import Iterator

from tilesat.model import Estimate, Sample
from tilesat.solvers.planner.attempts import COUNTABLE_FRONTIER, sat_for
from tilesat.solvers.planner.counting import is_strip, is_wide_dominoes
from tilesat.solvers.planner.plan import Attempt, ExistenceCheck, Race, Stage, alone, race
from tilesat.solvers.planner.solving import to_solve
from tilesat.solvers.planner.survey import Survey

#: An exact sweep of so many states takes no longer than an estimate does.
_QUICK_STATES = 10_000_000
#: A sweep that is walked back takes some twenty times as long for each state as a count does.
_QUICK_STATES_BOTH_WAYS = 1_000_000
#: Exact marginals are worth a few seconds.
_EXACT_MARGINALS_STATES = 20_000_000
#: Piece counts and rules give each state many moves, so a budget of states is divided by this.
_SLOWDOWN = 10


def to_estimate(survey: Survey, question: Estimate) -> Iterator[Stage]:
    """Plan an estimate."""
    if is_strip(survey, question.as_count):
        yield alone("strip")
    if is_wide_dominoes(survey):
        yield alone("determinant")
    yield from _exact_sweep(survey, _QUICK_STATES)
    if not question.maximal:
        yield _existence_check(survey)
    yield from _thinned_or_a_search(survey)


def to_find_marginals(survey: Survey) -> Iterator[Stage]:
    """Plan the marginals."""
    if is_wide_dominoes(survey):
        yield alone("determinant")
    yield from _exact_sweep(survey, _QUICK_STATES_BOTH_WAYS)
    yield _existence_check(survey)
    if survey.sweeps_within(COUNTABLE_FRONTIER):
        yield from _exact_sweep(survey, _EXACT_MARGINALS_STATES)
    yield from _thinned_or_a_search(survey)


def to_find_backbone(survey: Survey) -> Iterator[Stage]:
    """Plan the backbone."""
    if is_wide_dominoes(survey):
        yield alone("determinant")
    yield from _exact_sweep(survey, _QUICK_STATES_BOTH_WAYS)
    yield ExistenceCheck(to_solve(survey), bounds_the_count=False)
    if survey.is_two_bars and not survey.has_rules and not survey.is_thin:
        yield alone("height")
    attempts = [sat_for(survey.clauses, survey.area, share=2)]
    if survey.is_puzzle:
        attempts.insert(0, Attempt(_search_for(survey), share=2))
    if survey.sweeps_within(COUNTABLE_FRONTIER):
        attempts.append(Attempt("profile", delay=0.5))
    yield race(*attempts)


def to_sample(survey: Survey, question: Sample) -> Iterator[Stage]:
    """Plan some samples. A stream cannot be raced, so each stage is one method."""
    if is_wide_dominoes(survey):
        yield alone("determinant")
    if not question.approximate:
        yield alone("profile")
        return
    yield alone("profile", max_states=_QUICK_STATES)
    yield ExistenceCheck(to_solve(survey), bounds_the_count=False)
    yield alone("thinned")


def _exact_sweep(survey: Survey, states: int) -> Iterator[Race]:
    if survey.is_puzzle:  # A search does better.
        return
    if survey.has_counts or survey.has_rules:
        states //= _SLOWDOWN
    yield alone("profile", max_states=states)


def _existence_check(survey: Survey) -> ExistenceCheck:
    # Without rules or piece counts, each patch of a tiling can be retiled on its own.
    has_free_patches = not survey.has_rules and not survey.has_counts
    return ExistenceCheck(to_solve(survey), bounds_the_count=has_free_patches)


def _thinned_or_a_search(survey: Survey) -> Iterator[Race]:
    """Plan the last stage. If tilings are few, a search finds them all and thinned sweeps die."""
    if survey.is_puzzle or survey.is_thin:
        search = Attempt(_search_for(survey))
        yield race(search, Attempt("thinned", delay=0.5, parallel=True), only_for="few")
    yield alone("thinned")


def _search_for(survey: Survey) -> str:
    return "bitboard" if survey.is_puzzle and not survey.has_rules else "dlx"
