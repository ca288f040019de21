"""The plans that find one tiling of an instance, a proof that there is none, or a best packing.

A method that nearly always wins a race gets a share of 8, and a mere fallback gets 0.1.
"""

from collections.abc import Iterator

from tilesat.solvers.planner.attempts import (
    COUNTABLE_FRONTIER,
    PROBE_CLAUSES,
    PROBE_CONFLICTS,
    QUICK_SWEEP,
    SAT_PROBE,
    TINY_AREA,
    cpsat_with_lp,
    sat_for,
)
from tilesat.solvers.planner.plan import Attempt, Race, alone, race
from tilesat.solvers.planner.survey import Survey

#: Most regions that belief propagation tiles at all, it tiles in so many iterations.
_FIRST_BELIEF = alone("belief", sweeps=10_000)
#: A beam of this width packs most sets of pieces. Up to `_BEAM_AREA` cells, it fails in a second.
_FIRST_BEAM = alone("beam", max_width=300)
_BEAM_AREA = 3_000
#: Piece counts give each state hundreds of moves, so this takes as long as a quick sweep.
_BRIEF_SWEEP = alone("profile", max_states=100_000)
#: A sweep may find a tiling if its frontier is this narrow.
_NARROW = 40
#: On a larger region, belief propagation is more likely to answer than the heights are.
_HEIGHT_AREA = 6_000
#: Up to this many cells, CaDiCaL refutes the plain CNF of two bars in a moment.
_PLAIN_PROOF_AREA = 200
#: Presolve takes longer to lay out rectangles of this total area than it takes to pack them.
_LARGE_BOXES = 300

_LATE_BEAM = Attempt("beam", delay=0.2, seed=1)
_LAST_RESORT = cpsat_with_lp(share=0.1, delay=2)


def presolve_pays(survey: Survey, *, is_plain_solve: bool) -> bool:
    """Say whether presolve is likely to be quicker than the search for a tiling that follows."""
    if survey.has_rules:
        return True
    if is_plain_solve and survey.is_few_boxes and not survey.board.required_area:
        # If the pieces have more area than the board, presolve refutes the instance.
        return survey.area_owed <= _LARGE_BOXES or survey.area_owed > survey.area
    if survey.clauses <= PROBE_CLAUSES:
        return True
    has_polynomial_method = survey.is_dominoes or survey.looks_hole_free
    return not has_polynomial_method


def to_solve(survey: Survey) -> Iterator[Race]:
    """Plan the search for one tiling."""
    if survey.has_rules:
        yield from _under_rules(survey)
        return
    yield from _special_cases(survey)
    if survey.has_counts:
        yield from _quick_tries_with_counts(survey)
    if survey.is_puzzle:
        yield race(
            Attempt("bitboard", share=2),
            Attempt("dlx", share=2, delay=0.2),
            _LATE_BEAM,
            Attempt("lp", delay=0.2),
            Attempt("cpsat", delay=0.5),
        )
    fallbacks = [_LAST_RESORT]
    if survey.sweeps_within(_NARROW):
        fallbacks.insert(0, Attempt("profile", delay=0.2))
        if not survey.has_counts:
            yield QUICK_SWEEP
    yield from _complete_races(survey, fallbacks)


def _special_cases(survey: Survey) -> Iterator[Race]:
    """Plan the methods that settle one kind of instance quickly, or else decline."""
    if survey.is_dominoes:
        yield alone("matching")
    if not survey.has_counts and survey.clauses <= PROBE_CLAUSES:
        yield SAT_PROBE
    if survey.looks_hole_free:
        yield alone("kenyon")
    if not survey.has_counts and not survey.is_two_bars:
        yield alone("blocks")


def _quick_tries_with_counts(survey: Survey) -> Iterator[Race]:
    if survey.is_few_boxes and not survey.board.required_area:
        yield alone("cpsat", formulation="intervals", max_number_of_conflicts=PROBE_CONFLICTS)
    if survey.area <= _BEAM_AREA:
        yield _FIRST_BEAM
    if survey.area <= TINY_AREA and not survey.is_puzzle:
        yield _BRIEF_SWEEP
    if survey.is_few_boxes:
        yield race(
            Attempt("cpsat", {"formulation": "intervals"}, share=4),
            Attempt("dlx", share=2),
            Attempt("lp", delay=0.2),
            _LATE_BEAM,
            Attempt("cpsat", delay=1),
        )


def _complete_races(survey: Survey, fallbacks: list[Attempt]) -> Iterator[Race]:
    """Plan the last race, which has a complete method, and ``fallbacks`` among its entrants."""
    if survey.has_counts:
        yield race(
            Attempt("dlx"),
            Attempt("cpsat", share=2, delay=0.2),
            _LATE_BEAM,
            Attempt("lp", delay=0.2),
            sat_for(survey.clauses, survey.area, delay=1),
            *fallbacks,
        )
    elif survey.is_thin:
        yield race(
            sat_for(survey.clauses, survey.area, share=8),
            Attempt("belief", delay=1),
            Attempt("lp", delay=1),
            *fallbacks,
        )
    elif not survey.is_two_bars:
        # The searches and belief propagation win at once or seldom, so they get a head start.
        yield race(
            Attempt("bitboard", share=0.5),
            Attempt("dlx", share=0.25),
            Attempt("belief", share=0.25),
            sat_for(survey.clauses, survey.area, share=8, delay=0.2),
            Attempt("cpsat", delay=0.2),
            Attempt("lp", share=0.5, delay=0.5),
            *fallbacks,
        )
    elif survey.area > _HEIGHT_AREA:
        yield race(
            Attempt("belief", share=2), Attempt("height", delay=0.5, parallel=True), *fallbacks
        )
    else:
        yield _FIRST_BELIEF
        yield race(
            Attempt("height", share=4, parallel=True),
            Attempt("belief", share=0.5, seed=1),
            *fallbacks,
        )


def _under_rules(survey: Survey) -> Iterator[Race]:
    """Plan without the special methods, none of which honours a rule."""
    if survey.clauses <= PROBE_CLAUSES:
        yield SAT_PROBE
    if survey.is_puzzle:
        yield race(
            Attempt("dlx", share=0.5),
            Attempt("cpsat", share=4, delay=0.2),
            sat_for(survey.clauses, survey.area, delay=0.5),
            _LAST_RESORT,
        )
        return
    learners = [
        sat_for(survey.clauses, survey.area, share=4, delay=0.2),
        cpsat_with_lp(share=2, delay=0.5),
    ]
    if survey.sweeps_within(COUNTABLE_FRONTIER):
        yield QUICK_SWEEP
        yield race(*learners, Attempt("profile", delay=0.2))
    else:
        yield race(*learners)


def to_solve_on_a_cluster(survey: Survey) -> Iterator[Race]:
    """Plan a search that is spread over many machines. Only the solver ``height`` can do that."""
    if survey.is_two_bars:
        yield _FIRST_BELIEF
    yield alone("height")


def to_prove(survey: Survey, *, any_formulation: bool) -> Iterator[Race]:
    """Plan a proof. One about the plain CNF asks for less trust, so small boards keep to that."""
    if any_formulation and survey.area > _PLAIN_PROOF_AREA and not survey.is_thin:
        yield alone("height")
    yield alone("sat")


def to_optimize() -> Iterator[Race]:
    """Plan an optimisation. CP-SAT gives good packings early, and the sweep good bounds."""
    yield QUICK_SWEEP
    yield race(Attempt("profile", share=2), cpsat_with_lp())
