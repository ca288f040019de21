"""Which plan a question gets. For an instance it follows from a `Survey`."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tilesat.algorithms.search.probes import can_probe
from tilesat.cover.layout import with_pieces_and_order
from tilesat.cover.named_cover import NamedCover, Problem
from tilesat.cover.proxies import without_constraints
from tilesat.model import (
    Count,
    CountByLength,
    CountRoutes,
    Enumerate,
    Estimate,
    FindBackbone,
    FindMarginals,
    FindRoute,
    Optimize,
    Prove,
    Question,
    Sample,
    Solve,
)
from tilesat.runtime import command
from tilesat.runtime.run import Run
from tilesat.solvers import registry
from tilesat.solvers.contract import refusal
from tilesat.solvers.planner import counting, estimating, solving
from tilesat.solvers.planner.attempts import (
    PROBE_CLAUSES,
    QUICK_SWEEP,
    SAT_PROBE,
    cpsat_with_lp,
    sat_for,
)
from tilesat.solvers.planner.outlook import SOON, outlooks, race_to_count
from tilesat.solvers.planner.plan import Attempt, ExistenceCheck, Plan, Race, Stage, alone, race
from tilesat.solvers.planner.survey import Survey

#: With more items times options, the masks are too sparse to beat the links.
_MASK_BITS = 30_000_000
#: Plain Python lays out so many placements, and tries so many moves, in a fraction of the time that
#: numba takes to load.
_FEW_PLACEMENTS = 5_000
_MOVES_BEFORE_NUMBA = 2_000_000


def plan_for(problem: Problem, question: Question[Any], run: Run) -> Plan:
    """Return the stages to try, in order.

    >>> from tilesat import load
    >>> first, *_ = plan_for(load("40x40", "I2"), Count(), Run())
    >>> first == alone("determinant")
    True
    """
    if isinstance(problem, NamedCover):
        return _for_a_cover(problem, question, run)
    survey = Survey(problem)
    plan = _for_an_instance(survey, question, run)
    if command.is_brief() and not run.executor.parts_travel:
        return itertools.chain(_without_kernels(survey, question), plan)
    return plan


def _without_kernels(survey: Survey, question: Question[Any]) -> Iterator[Race]:
    """Plan a try in plain Python, if it might end before the usual libraries would have loaded."""
    if survey.most_placements > _FEW_PLACEMENTS:
        return
    in_plain_python = Attempt("dictionary", {"max_moves": _MOVES_BEFORE_NUMBA})
    if isinstance(question, Count) or (isinstance(question, Solve) and survey.has_counts):
        yield race(in_plain_python)
    elif isinstance(question, Solve) and survey.is_dominoes:
        yield race(replace(in_plain_python, must_find=True))  # `matching` says why there is none.


def _for_an_instance(survey: Survey, question: Question[Any], run: Run) -> Plan:
    match question:
        case Solve() if run.executor.is_remote:
            return solving.to_solve_on_a_cluster(survey)
        case Solve():
            return solving.to_solve(survey)
        case Prove():
            return solving.to_prove(survey, question.format)
        case Optimize():
            return solving.to_optimize(survey, question)
        case Count() if run.executor.parts_travel:
            may_sweep = not run.executor.is_remote and not _is_begun_by_dlx(survey, question, run)
            return counting.to_count_in_parts(survey, may_sweep=may_sweep)
        case Count():
            return counting.to_count(survey, question)
        case Enumerate():
            return counting.to_list(survey)
        case Estimate():
            return estimating.to_estimate(survey, question)
        case FindMarginals():
            return estimating.to_find_marginals(survey)
        case FindBackbone():
            return estimating.to_find_backbone(survey)
        case Sample():
            return estimating.to_sample(survey, question)
        case CountByLength():
            return [alone("profile" if survey.has_rules else "strip")]
        case CountRoutes() | FindRoute():
            return [alone("plug")]
    raise NotImplementedError(f"plan_for has no case for {question.kind}")


def _for_a_cover(cover: NamedCover, question: Question[Any], run: Run) -> Plan:
    match question:
        case Solve() if run.executor.is_remote:
            # Only height spreads a search over a cluster. It declines, and so tells the user why.
            return [alone("height")]
        case Solve():
            return _to_solve_a_cover(cover)
        case Prove():
            return [alone("sat")]
        case Estimate() | Sample(approximate=True):
            return [
                QUICK_SWEEP,
                ExistenceCheck(_to_solve_a_cover(cover), bounds_the_count=False),
                _to_estimate_a_cover(question),
            ]
        case Sample():
            return [alone("profile")]
        case Count() if not run.executor.parts_travel:
            return _to_count_a_cover(cover)
    return [alone("dlx")]


def _search_for(cover: NamedCover) -> str:
    """Return the quicker of the two searches that take any cover's items in any order."""
    suits_masks = not cover.constraints and cover.n_items * cover.n_options <= _MASK_BITS
    return "masks" if suits_masks else "dlx"


def _to_count_a_cover(cover: NamedCover) -> Iterator[Stage]:
    if cover.colours:  # Neither the sweep nor the bitboards take those.
        # The late entrant wins where clause learning shows that there are few solutions, or none.
        yield race(Attempt(_search_for(cover), parallel=True), Attempt("sat", share=0.1, delay=5))
        return
    existence_check = ExistenceCheck(_to_solve_a_cover(cover), bounds_the_count=False)
    if can_probe(cover.n_items, cover.n_options):
        laid_out = without_constraints(with_pieces_and_order(cover))
        searches = outlooks(laid_out, without_constraints(cover))
        if searches[0].seconds > SOON:
            yield existence_check
        yield race_to_count(searches, laid_out)
    else:
        yield existence_check
    others = Attempt("bitboard", delay=0.2), Attempt("profile", delay=0.2)
    yield race(Attempt("dlx", share=2), *others)


def _to_estimate_a_cover(question: Estimate | Sample) -> Race:
    if isinstance(question, Sample):  # A stream cannot be raced.
        return alone("thinned")
    return race(Attempt("dlx"), Attempt("thinned", delay=0.5, parallel=True))


def _to_solve_a_cover(cover: NamedCover) -> Iterator[Race]:
    options_on_an_item = np.bincount(cover.items)
    # About the size of the pairwise CNF: a clause for each two options on an item.
    clauses = int((options_on_an_item**2).sum()) // 2
    if clauses <= PROBE_CLAUSES:
        yield SAT_PROBE
    yield race(
        Attempt(_search_for(cover), share=4),
        sat_for(clauses, cover.n_items, share=4, delay=0.2),
        cpsat_with_lp(share=2, delay=0.5),
    )


def _is_begun_by_dlx(survey: Survey, question: Count, run: Run) -> bool:
    """Say whether a count should keep to a search, of which some parts are finished."""
    instance = survey.instance
    dlx: Any = registry.find("dlx")()  # Its class is not imported here, since that loads numba.
    return not refusal(dlx, instance, question) and bool(dlx.has_begun(instance, question, run))
