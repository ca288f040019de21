"""The plans that find one tiling of an instance, a proof that there is none, or a best packing.

A plan yields races, and `alone` makes a race of one entrant. The first entrant to answer ends its
race and the plan. The next race is run only if every entrant declines, as on spending its budget.

An entrant's ``share`` is its CPU time relative to its rivals', and is 1 by default. A method that
nearly always wins gets 8, and a mere fallback gets 0.1. Its ``delay`` is in seconds: on one core it
starts once a rival with a share of 1 and no delay would have run for so long. Shares, delays and
the thresholds below are tuning, and decide only how soon an answer comes.

A plan is chosen by the facts of a `Survey`, which defines each exactly. In short:

- ``has_counts``: some piece must be used, or may run out.
- ``area_owed``: the total area of the pieces that must be used.
- ``is_puzzle``: pieces that are each used at most once make up most of the board.
- ``is_few_boxes``: the pieces are a modest number of rectangles, with counts.
- ``is_thin``: the board is mostly corridors one cell wide.
- ``is_two_bars``: the pieces are one horizontal and one vertical bar.

``tilesat solvers`` describes every solver. Some that suit only special instances are:

- ``kenyon``: settles two bars on a region without holes, in linear time.
- ``height``: settles two bars on a region with holes, by clause learning on a height function.
- ``flips``: tiles such a region by a local search on that function.
- ``blocks``: tiles a box by repeating the tiling of a smaller box.
"""

from collections.abc import Iterator
from dataclasses import replace

from tilesat.model import Optimize
from tilesat.model.questions import ProofFormat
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

#: If belief propagation can tile a region, it usually does so within this many iterations.
_FIRST_BELIEF = alone("belief", sweeps=10_000)
#: With two bars on more cells than this, the SAT solver answers at once or takes long.
_PROBE_AREA = 1_000
_SHORT_PROBE = alone("sat", max_conflicts=500)
#: A beam of this width packs most sets of pieces. Up to `_BEAM_AREA` cells, it fails in a second.
_FIRST_BEAM = alone("beam", max_width=300)
_BEAM_AREA = 3_000
#: Piece counts give each state hundreds of moves, so fewer states fill the time of `QUICK_SWEEP`.
_QUICK_SWEEP_WITH_COUNTS = alone("profile", max_states=100_000)
#: The first packing waits for this sweep.
_FIRST_SWEEP_FOR_AN_OPTIMUM = alone("profile", max_states=500_000)
#: A sweep may find a tiling if its frontier is this narrow.
_NARROW = 40
#: On a larger region, `flips` finds tilings that belief propagation and the heights miss.
_FLIPS_AREA = 4_000
#: On a larger region, belief propagation is more likely to answer than the heights are.
_HEIGHT_AREA = 8_500
#: Up to this many cells, CaDiCaL refutes the plain CNF of two bars in a moment.
_PLAIN_PROOF_AREA = 200
#: So many conflicts take about as long as loading the formula does.
_QUICK_PROOF_CONFLICTS = 1_000
#: In an optimisation, the search for a tiling without gaps goes first for so many conflicts.
_KEEN_CONFLICTS = 40_000
#: A search leads if its whole tree should take fewer seconds than this.
_SOON_EXHAUSTED = 5
#: Presolve lists every placement. For rectangles of a greater total area than this, that takes
#: longer than packing them does.
_LARGE_BOXES = 300

_LATE_BEAM = Attempt("beam", delay=0.2, seed=1)
_LAST_RESORT = cpsat_with_lp(share=0.1, delay=2)


def presolve_pays(survey: Survey, *, is_plain_solve: bool) -> bool:
    """Say whether presolve is likely to be quicker than the search for a tiling that follows."""
    if survey.has_rules:
        return True
    if is_plain_solve and survey.is_few_boxes and survey.is_all_optional:
        is_quick_to_presolve = survey.area_owed <= _LARGE_BOXES
        is_refuted_by_area = survey.area_owed > survey.area
        return is_quick_to_presolve or is_refuted_by_area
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
        is_large_for_a_probe = survey.is_two_bars and survey.area > _PROBE_AREA
        yield _SHORT_PROBE if is_large_for_a_probe else SAT_PROBE
    if survey.looks_hole_free:
        yield alone("kenyon")
    if not survey.has_counts and not survey.is_two_bars:
        yield alone("blocks")


def _quick_tries_with_counts(survey: Survey) -> Iterator[Race]:
    if survey.is_few_boxes and survey.is_all_optional:
        yield alone("cpsat", formulation="intervals", max_number_of_conflicts=PROBE_CONFLICTS)
    if survey.area <= _BEAM_AREA:
        yield _FIRST_BEAM
    if survey.area <= TINY_AREA and not survey.is_puzzle:
        yield _QUICK_SWEEP_WITH_COUNTS
    if survey.is_few_boxes:
        yield race(
            Attempt("cpsat", {"formulation": "intervals"}, share=4),
            Attempt("dlx", share=2),
            Attempt("lp", delay=0.2),
            _LATE_BEAM,
            Attempt("cpsat", delay=1),
        )


def _likeliest_search(survey: Survey) -> Attempt:
    """Return a search, which leads its race if the probes expect it to exhaust its tree soon."""
    if survey.searches and survey.searches[0].seconds < _SOON_EXHAUSTED:
        return Attempt(survey.searches[0].solver, share=8)
    return Attempt("dlx")


def _complete_races(survey: Survey, fallbacks: list[Attempt]) -> Iterator[Race]:
    """Plan the last race, which has a complete method, and ``fallbacks`` among its entrants."""
    if survey.has_counts:
        yield race(
            _likeliest_search(survey),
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
    elif survey.is_two_bars:
        yield from _for_two_bars(survey, fallbacks)
    else:
        # The first four seldom win unless they win early. So they start first, on small shares.
        yield race(
            Attempt("beam", share=2 if survey.area <= _BEAM_AREA else 0.25),
            Attempt("bitboard", share=0.5),
            Attempt("dlx", share=0.25),
            Attempt("belief", share=0.25),
            sat_for(survey.clauses, survey.area, share=8, delay=0.15),
            Attempt("cpsat", delay=0.2),
            Attempt("lp", share=0.5, delay=0.5),
            *fallbacks,
        )


def _for_two_bars(survey: Survey, fallbacks: list[Attempt]) -> Iterator[Race]:
    """Plan for two bars. ``height`` also refutes, and the others only find tilings."""
    if survey.area > _HEIGHT_AREA:
        attempts = [
            Attempt("belief", share=2),
            Attempt("height", delay=0.5, parallel=True),
            Attempt("flips", delay=5),
        ]
    else:
        yield _FIRST_BELIEF
        attempts = [Attempt("height", share=4, parallel=True), Attempt("belief", share=0.5, seed=1)]
        if survey.area > _FLIPS_AREA:
            attempts.append(Attempt("flips", share=0.7, delay=0.05))
    yield race(*attempts, *fallbacks)


def _under_rules(survey: Survey) -> Iterator[Race]:
    """Plan without the special methods, none of which honours a rule."""
    if survey.clauses <= PROBE_CLAUSES:
        yield SAT_PROBE
    may_sweep = survey.sweeps_within(COUNTABLE_FRONTIER) and not survey.is_puzzle
    if survey.has_counts:
        sweep = Attempt("profile", share=0.5, delay=0.2)
        attempts = [
            Attempt("dlx", share=4),
            Attempt("cpsat", share=3, delay=0.2),
            sat_for(survey.clauses, survey.area, share=2, delay=0.2),
            _LAST_RESORT,
        ]
    else:
        sweep = Attempt("profile", share=3)
        attempts = [
            Attempt("dlx"),
            sat_for(survey.clauses, survey.area, share=4, delay=0.1),
            cpsat_with_lp(share=2, delay=0.3),
        ]
    if may_sweep:
        yield _QUICK_SWEEP_WITH_COUNTS if survey.has_counts else QUICK_SWEEP
        attempts.append(sweep)
    yield race(*attempts)


def to_solve_on_a_cluster(survey: Survey) -> Iterator[Race]:
    """Plan a search that is spread over many machines. Only the solver ``height`` can do that."""
    if survey.is_two_bars:
        yield _FIRST_BELIEF
    yield alone("height")


def to_prove(survey: Survey, wanted: ProofFormat | None) -> Iterator[Race]:
    """Plan a proof about the plain CNF.

    In DRAT, only the SAT solver writes one. A certificate may have either format, and is asked for
    only once no short argument has been found.
    """
    if wanted == "lrat":
        # A flaw in one small place has a far shorter proof than any that crosses the whole board.
        yield alone("sat", max_conflicts=_QUICK_PROOF_CONFLICTS)
        yield alone("arguments")
    if wanted != "drat" and survey.area > _PLAIN_PROOF_AREA and not survey.is_thin:
        yield alone("height")
    yield alone("sat")


def to_optimize(survey: Survey, question: Optimize) -> Iterator[Race]:
    """Plan an optimisation. Two entrants find good packings early, and the others give bounds."""
    if survey.sweeps_within(_NARROW):
        has_many_moves = survey.has_counts or question.wants_maximal
        yield _QUICK_SWEEP_WITH_COUNTS if has_many_moves else _FIRST_SWEEP_FOR_AN_OPTIMUM
    # On a small board a good packing is soon found, and the work lies in the proof.
    is_small = survey.area <= TINY_AREA
    attempts = [
        Attempt("windows", share=0.5 if is_small else 1),
        Attempt("truncated", share=0.5 if is_small else 3, delay=0.1),
        Attempt("profile", share=2, delay=0.05 if is_small else 0.2),
        cpsat_with_lp(share=2, delay=0.05) if is_small else cpsat_with_lp(delay=0.3),
    ]
    a_tiling_is_best = question.goal == "max-cover" and survey.areas_allow_a_tiling
    if a_tiling_is_best or not question.allows_gaps:
        attempts += _tries_for_any_tiling(survey, keen_share=1 if is_small else 8)
    if question.wants_maximal:
        attempts.append(Attempt("blockers", share=3 if is_small else 0.1))
    yield race(*attempts)


def _tries_for_any_tiling(survey: Survey, keen_share: float) -> list[Attempt]:
    """Return a keen try with a budget, and a patient one on a small share."""
    sat = replace(sat_for(survey.clauses, survey.area), any_tiling=True)
    with_budget = {**sat.settings, "max_conflicts": _KEEN_CONFLICTS}
    return [
        replace(sat, settings=with_budget, share=keen_share, delay=0.1),
        replace(sat, share=0.5, delay=2, seed=1),
    ]
