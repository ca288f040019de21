"""The plans that count or list the tilings of an instance."""

from collections.abc import Iterator

from tilesat.model import Count
from tilesat.solvers.planner.attempts import COUNTABLE_FRONTIER, QUICK_SWEEP, TINY_AREA, sat_for
from tilesat.solvers.planner.outlook import SOON, race_to_count
from tilesat.solvers.planner.plan import Attempt, ExistenceCheck, Race, Stage, alone, race
from tilesat.solvers.planner.solving import to_solve
from tilesat.solvers.planner.survey import Survey

#: Finding a strip's recurrence pays from this length, and this ratio of length to breadth.
_LONG_STRIP = 5_000
_SLENDER = 20
#: A board of more cells takes gigabytes to lay out.
_UNBUILDABLE = 10**7
#: Up to this breadth the profile DP counts dominoes sooner than SciPy loads for the determinant.
_DETERMINANT_BREADTH = 16
#: A sweep with a frontier of up to so many cells is quick even for a puzzle.
_SLIM = 24
#: A count sweeps so many states before it asks whether there is a tiling at all.
_FIRST_STATES = 30_000_000
#: A count that looks hopeless gives up after so many.
_LAST_STATES = 200_000_000
#: A sweep for a list takes up to half a second.
_LISTING_STATES = 10_000_000


def is_tiny(survey: Survey) -> bool:
    """Say whether a count is too small for presolve or a worker to pay."""
    return survey.area <= TINY_AREA and not survey.has_rules and not survey.has_counts


def presolve_pays(survey: Survey, question: Count) -> bool:
    """Say whether presolve is likely to be quicker than the count that follows."""
    is_small_exact_fit = survey.area <= TINY_AREA and survey.area_owed == survey.area
    return not (is_small_exact_fit or is_tiny(survey) or is_strip(survey, question))


def to_count(survey: Survey, question: Count) -> Iterator[Stage]:
    """Plan a count: what is quick, then whether there is a tiling at all, then what is slow."""
    if is_strip(survey, question):
        yield alone("strip")
        if survey.area > _UNBUILDABLE:
            return
    yield from _quick_counts(survey, question)
    if not question.maximal and not question.fixed_by:
        # Without rules or piece counts, each patch of a tiling can be retiled on its own.
        has_free_patches = not survey.has_rules and not survey.has_counts
        yield ExistenceCheck(to_solve(survey), bounds_the_count=has_free_patches)
    yield from _slow_counts(survey, question)


def is_strip(survey: Survey, question: Count) -> bool:
    """Say whether to count by powers of a transfer matrix."""
    is_plain_count = not (question.maximal or question.fixed_by or question.by)
    has_plain_pieces = not survey.has_counts and not survey.has_rules
    is_long = survey.length > max(_LONG_STRIP, _SLENDER * survey.breadth)
    return is_plain_count and has_plain_pieces and is_long


def is_wide_dominoes(survey: Survey) -> bool:
    """Say whether to try Kasteleyn's matrix before a sweep."""
    return survey.is_dominoes and not survey.has_rules and survey.breadth > _DETERMINANT_BREADTH


def _is_puzzle_with_rules(survey: Survey) -> bool:
    """Say whether a search should start at once: a step of a sweep may have hundreds of moves."""
    return survey.has_rules and survey.is_puzzle


def _is_circuit(survey: Survey) -> bool:
    """Say whether a board is many wires side by side: too wide to sweep, and with few tilings."""
    return survey.area > TINY_AREA and survey.is_thin and survey.frontier > COUNTABLE_FRONTIER


def _quick_counts(survey: Survey, question: Count) -> Iterator[Race]:
    """Plan the counts to try before asking whether there is a tiling at all."""
    if _is_puzzle_with_rules(survey):
        if survey.sweeps_within(_SLIM):
            yield QUICK_SWEEP
        return
    if is_wide_dominoes(survey):
        yield alone("determinant")
    searches = survey.searches if survey.has_counts and not question.maximal else []
    if searches and (survey.is_puzzle or searches[0].seconds < SOON):
        yield race_to_count(searches, survey.laid_out)
    elif survey.is_puzzle:
        yield alone("bitboard")
    if not question.maximal and _is_circuit(survey):
        yield race(
            Attempt("profile", share=0.5),
            # CaDiCaL's variable elimination can stall on a very long blocking clause.
            Attempt("sat", {"elim": 0}, share=8, delay=0.2),
            Attempt("cpsat", delay=0.5),
        )
    yield alone("profile", max_states=_FIRST_STATES)


def _slow_counts(survey: Survey, question: Count) -> Iterator[Race]:
    """Plan the last stages. Only a sweep can count very many tilings; a few can be searched."""
    is_narrow = survey.frontier <= COUNTABLE_FRONTIER
    sweep = Attempt("profile", {} if is_narrow else {"max_states": _LAST_STATES})
    if question.maximal:
        yield race(sweep)
        yield alone("sat")
        return
    yield race(sweep, only_for="many")
    if _is_puzzle_with_rules(survey):
        attempts = [
            Attempt("dlx", share=2),
            Attempt("bitboard", delay=0.2),
            Attempt("profile", delay=0.2),
        ]
    elif is_narrow and not survey.has_rules:
        attempts = [Attempt("profile", share=8), Attempt("dlx", delay=0.5)]
    else:
        attempts = [
            Attempt("profile", share=8 if is_narrow else 1),
            Attempt("dlx"),
            sat_for(survey.clauses, survey.area, share=1 if survey.has_rules else 0.5),
        ]
    yield race(*attempts, only_for="few")


def to_count_in_parts(survey: Survey, *, may_sweep: bool) -> Iterator[Race]:
    """Plan a count whose parts go to a checkpoint, or are done on other machines."""
    if survey.is_puzzle and not survey.has_rules:
        yield alone("bitboard")
    suits_a_sweep = may_sweep and not _is_puzzle_with_rules(survey)
    if suits_a_sweep and survey.sweeps_within(COUNTABLE_FRONTIER):
        yield alone("profile")
    yield alone("dlx")


def to_list(survey: Survey) -> Iterator[Race]:
    """Plan a listing. A stream cannot be raced, so each stage is one method."""
    if survey.is_puzzle:
        yield alone("dlx" if survey.has_rules else "bitboard")
    yield alone("profile", max_states=_LISTING_STATES)
    if survey.has_counts and not survey.has_rules:
        yield alone("dlx")
    else:
        yield race(sat_for(survey.clauses, survey.area))
