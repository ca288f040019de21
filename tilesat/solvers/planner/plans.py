"""Which methods to try, for each question.

A plan is a sequence of stages, and a stage is a race, often of one. Early stages are cheap or have
a budget, and hand over by declining. The last holds a complete method.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tilesat.model import Count, Instance, Question, Solve, two_bars
from tilesat.model.boxes import copies, why_not_boxes
from tilesat.solvers.planner import survey

#: Shares of a race's time. The winner is slowed by the sum of all shares over its own, so a method
#: that nearly always wins gets most, and one that is there only in case gets a trickle.
_FAVOURITE, _STRONG, _LIKELY, _EVEN = 8, 4, 2, 1
_RESERVE, _SLIGHT, _TRICKLE = 0.5, 0.25, 0.1
#: Seconds for which an entrant waits. Each costs a fork and the loading of its libraries, which an
#: instance that the first entrant settles quickly should not pay for.
_SOON, _LATER, _LATE, _LAST = 0.2, 0.5, 1.0, 2.0

#: Up to this many cells, a count is over before presolve has loaded its libraries.
_TINY_AREA = 150
#: Up to this many clauses, a short run of CaDiCaL is quicker than loading any other library.
_PROBE_CLAUSES, _PROBE_CONFLICTS = 150_000, 3_000
#: Most regions that belief propagation tiles at all, it tiles in so many iterations.
_FIRST_ITERATIONS = 10_000
#: A beam of this width packs most sets of pieces, and on this area fails within a second.
_FIRST_WIDTH, _BEAM_AREA = 300, 3_000
#: CP-SAT compares every pair of rectangles.
_MOST_BOXES = 100
#: Presolve takes longer to lay out rectangles of this total area than it takes to pack them.
_LARGE_BOXES = 300
#: On a larger region, belief propagation is more likely to answer than the heights are.
_HEIGHT_AREA = 6_000
#: Up to this many cells, CaDiCaL refutes the plain CNF of two bars in a moment.
_PLAIN_PROOF_AREA = 200
#: Beyond so many clauses a cell, the sequential counter beats the pairwise encoding: sooner in a
#: large formula, which takes long to load.
_PAIRWISE_PER_CELL, _PAIRWISE_PER_CELL_OF_MANY, _MANY_CLAUSES = 2_000, 300, 2_000_000
#: Finding a strip's recurrence pays from this length, and this ratio of length to breadth.
_LONG_STRIP, _SLENDER = 5_000, 20
#: A board of more cells takes gigabytes to lay out.
_UNBUILDABLE = 10**7
#: Up to this breadth the profile DP counts dominoes sooner than SciPy loads for the determinant.
_DETERMINANT_BREADTH = 16
#: A sweep may find a tiling if its frontier is this narrow, on a board whose program is quickly
#: written. With a frontier of up to `_COUNTABLE` cells it still beats counting one by one.
_NARROW, _SWEEPABLE_AREA, _COUNTABLE = 40, 50_000, 80
#: A sweep this narrow is quick even for a puzzle.
_SLIM = 24
#: A sweep of so many states takes about a tenth of a second; one for a list, half a second.
_QUICK_SWEEP, _LISTING_SWEEP = "profile:max_states=2000000", "profile:max_states=10000000"
#: Piece counts give each state hundreds of moves, so this takes as long as a quick sweep.
_BRIEF_SWEEP = "profile:max_states=100000"
#: A count sweeps so many states before it asks if there is a tiling; a hopeless one, so many after.
_FIRST_STATES, _LAST_STATES = 30_000_000, 200_000_000
#: Counting more tilings than this one by one would take days.
TOO_MANY = 10**11
#: CP-SAT with its full LP, which finds colouring arguments and good bounds.
_CPSAT_WITH_LP = "cpsat:linearization_level=2"
_INTERVALS = "cpsat:formulation=intervals"
#: The solvers that put every core to use in a race.
PARALLEL = frozenset({"height"})


class Attempt(NamedTuple):
    """A strategy, its share of a race's time, and the head start that it gives the others."""

    strategy: str
    share: float = _EVEN
    delay: float = 0.0


Stage = list[Attempt]


def is_tiny(instance: Instance) -> bool:
    """Say whether a count is too small for presolve or a worker to pay."""
    free = not (instance.demands or survey.has_multiplicities(instance))
    return free and instance.board.area <= _TINY_AREA


def wants_presolve(instance: Instance, question: Question) -> bool:
    """Say whether presolve is likely to be quicker than the method that would follow it."""
    if isinstance(question, Count):
        owed = sum(piece.least * piece.area for piece in instance.pieces)
        exact_fit = owed == instance.board.area <= _TINY_AREA
        return not (exact_fit or is_tiny(instance) or is_strip(instance, question))
    if instance.demands:
        return True
    if question == Solve() and _is_for_intervals(instance) and not instance.board.required_area:
        owed = sum(piece.least * piece.area for piece in instance.pieces)
        return not _LARGE_BOXES < owed <= instance.board.area
    large = isinstance(question, Solve) and survey.clause_estimate(instance) > _PROBE_CLAUSES
    return not (large and (survey.is_dominoes(instance) or _looks_hole_free(instance)))


def _is_for_intervals(instance: Instance) -> bool:
    few = survey.has_multiplicities(instance) and copies(instance) <= _MOST_BOXES
    return few and not why_not_boxes(instance)


def _looks_hole_free(instance: Instance) -> bool:
    return two_bars(instance) is not None and survey.euler_number(instance.board) >= 1


def is_strip(instance: Instance, question: Count) -> bool:
    """Say whether to count by powers of a transfer matrix."""
    length, breadth = survey.length_and_breadth(instance)
    plain = not (question.maximal or question.fixed_by or survey.has_multiplicities(instance))
    return (
        plain
        and not (instance.demands or question.by)
        and length > max(_LONG_STRIP, _SLENDER * breadth)
    )


def is_only_a_strip(instance: Instance, question: Count) -> bool:
    """Say whether the board is too long to build, and so for the transfer matrix or for nobody."""
    return is_strip(instance, question) and instance.board.area > _UNBUILDABLE


def _sat(instance: Instance) -> str:
    clauses = survey.clause_estimate(instance)
    each = _PAIRWISE_PER_CELL if clauses < _MANY_CLAUSES else _PAIRWISE_PER_CELL_OF_MANY
    return "sat:encoding=seqcounter" if clauses > each * instance.board.area else "sat"


def _is_narrow(instance: Instance, width: int) -> bool:
    return instance.board.area < _SWEEPABLE_AREA and survey.frontier_width(instance) <= width


def to_solve(instance: Instance) -> Iterator[Stage]:
    """Plan the search for one tiling."""
    if instance.demands:
        yield from _to_solve_any_cover(instance)
        return
    limited, sat = survey.has_multiplicities(instance), _sat(instance)
    if survey.is_dominoes(instance):
        yield [Attempt("matching")]
    if not limited and survey.clause_estimate(instance) <= _PROBE_CLAUSES:
        yield [Attempt(f"sat:max_conflicts={_PROBE_CONFLICTS}")]
    if _looks_hole_free(instance):
        yield [Attempt("kenyon")]
    if not limited and two_bars(instance) is None:
        yield [Attempt("blocks")]
    boxes = _is_for_intervals(instance)
    if boxes and not instance.board.required_area:
        yield [Attempt(f"{_INTERVALS},max_number_of_conflicts={_PROBE_CONFLICTS}")]
    if limited and instance.board.area <= _BEAM_AREA:
        yield [Attempt(f"beam:max_width={_FIRST_WIDTH}")]
    if limited and instance.board.area <= _TINY_AREA and not survey.is_puzzle(instance):
        yield [Attempt(_BRIEF_SWEEP)]
    beam, learner = Attempt("beam:seed=1", _EVEN, _SOON), Attempt("cpsat", _LIKELY, _SOON)
    if boxes:
        intervals = Attempt(_INTERVALS, _STRONG)
        others = [Attempt("dlx", _LIKELY), Attempt("lp", _EVEN, _SOON)]
        yield [intervals, *others, beam, learner._replace(share=_EVEN, delay=_LATE)]
    if survey.is_puzzle(instance):
        searches = [Attempt("bitboard", _LIKELY), Attempt("dlx", _LIKELY, _SOON), beam]
        yield [*searches, Attempt("lp", _EVEN, _SOON), Attempt("cpsat", _EVEN, _LATER)]
    sweep = [Attempt("profile", _EVEN, _SOON)] if _is_narrow(instance, _NARROW) else []
    if sweep and not limited:
        yield [Attempt(_QUICK_SWEEP)]
    last = [*sweep, Attempt(_CPSAT_WITH_LP, _TRICKLE, _LAST)]
    if limited:
        first = [Attempt("dlx"), learner, beam]
        yield [*first, Attempt("lp", _EVEN, _SOON), Attempt(sat, _EVEN, _LATE), *last]
    elif survey.is_thin(instance.board):
        others = [Attempt("belief", _EVEN, _LATE), Attempt("lp", _EVEN, _LATE)]
        yield [Attempt(sat, _FAVOURITE), *others, *last]
    elif two_bars(instance) is None:
        # The searches and belief propagation win at once or seldom, so they get a head start.
        first = [Attempt("bitboard", _RESERVE), Attempt("dlx", _SLIGHT), Attempt("belief", _SLIGHT)]
        learners = [Attempt(sat, _FAVOURITE, _SOON), Attempt("cpsat", _EVEN, _SOON)]
        yield [*first, *learners, Attempt("lp", _RESERVE, _LATER), *last]
    elif instance.board.area > _HEIGHT_AREA:
        yield [Attempt("belief", _LIKELY), Attempt("height", _EVEN, _LATER), *last]
    else:
        yield [Attempt(f"belief:sweeps={_FIRST_ITERATIONS}")]
        yield [Attempt("height", _STRONG), Attempt("belief:seed=1", _RESERVE), *last]


def to_solve_in_cubes(instance: Instance) -> Iterator[Stage]:
    """Plan a search on a cluster."""
    if two_bars(instance):
        yield [Attempt(f"belief:sweeps={_FIRST_ITERATIONS}")]
    yield [Attempt("height")]


def to_prove(instance: Instance, any_formulation: bool) -> Iterator[Stage]:
    """Plan a proof. One about the plain CNF asks for less trust, so small boards keep to that."""
    large = instance.board.area > _PLAIN_PROOF_AREA and not survey.is_thin(instance.board)
    if any_formulation and large:
        yield [Attempt("height")]
    yield [Attempt("sat")]


def _is_for_search(instance: Instance) -> bool:
    """Say whether a search should start at once: a step of a sweep may have hundreds of moves."""
    return "bare" in instance.demands or bool(instance.rules and survey.is_puzzle(instance))


def _to_solve_any_cover(instance: Instance) -> Iterator[Stage]:
    """Plan for an instance with rules or without a board, where no special method applies."""
    if survey.clause_estimate(instance) <= _PROBE_CLAUSES:
        yield [Attempt(f"sat:max_conflicts={_PROBE_CONFLICTS}")]
    race = [Attempt(_sat(instance), _STRONG, _SOON), Attempt(_CPSAT_WITH_LP, _LIKELY, _LATER)]
    if "bare" in instance.demands:
        race.insert(0, Attempt("dlx", _STRONG))
    elif _is_for_search(instance):
        learners = [Attempt("cpsat", _STRONG, _SOON), Attempt(_sat(instance), _EVEN, _LATER)]
        race = [Attempt("dlx", _RESERVE), *learners, Attempt(_CPSAT_WITH_LP, _TRICKLE, _LAST)]
    elif _is_narrow(instance, _COUNTABLE):
        yield [Attempt(_QUICK_SWEEP)]
        race.append(Attempt("profile", _EVEN, _SOON))
    yield race


def to_count_quickly(instance: Instance, question: Count) -> Iterator[Stage]:
    """Plan the attempts at a count that come before anyone asks whether there is a tiling."""
    _, breadth = survey.length_and_breadth(instance)
    if is_strip(instance, question):
        yield [Attempt("strip")]
    if is_only_a_strip(instance, question):
        return
    if _is_for_search(instance):
        if "bare" not in instance.demands and _is_narrow(instance, _SLIM):
            yield [Attempt(_QUICK_SWEEP)]
        return
    if survey.is_dominoes(instance) and breadth > _DETERMINANT_BREADTH and not instance.demands:
        yield [Attempt("determinant")]
    if survey.is_puzzle(instance):
        yield [Attempt("bitboard")]
    if _is_circuit(instance) and not question.maximal:
        # CaDiCaL's variable elimination can stall on a blocking clause of thousands of literals.
        learners = [Attempt("sat:elim=0", _FAVOURITE, _SOON), Attempt("cpsat", _EVEN, _LATER)]
        yield [Attempt("profile", _RESERVE), *learners]
    yield [Attempt(f"profile:max_states={_FIRST_STATES}")]


def _is_circuit(instance: Instance) -> bool:
    """Say whether a board is many wires side by side: too wide to sweep, and with few tilings."""
    wiry = instance.board.area > _TINY_AREA and survey.is_thin(instance.board)
    return wiry and survey.frontier_width(instance) > _COUNTABLE


def to_count_slowly(instance: Instance, question: Count, at_least: int) -> Iterator[Stage]:
    """Plan a long count. Tilings are counted one by one only if they may not be too many."""
    countable = survey.frontier_width(instance) <= _COUNTABLE
    if at_least >= TOO_MANY or question.maximal:
        yield [Attempt("profile" if countable else f"profile:max_states={_LAST_STATES}")]
    elif _is_for_search(instance):
        others = [Attempt("bitboard", _EVEN, _SOON), Attempt("profile", _EVEN, _SOON)]
        yield [Attempt("dlx", _LIKELY), *others]
    elif countable and not instance.rules:
        yield [Attempt("profile", _FAVOURITE), Attempt("dlx", _EVEN, _LATER)]
    else:
        sweep = Attempt("profile", _FAVOURITE if countable else _EVEN)
        yield [
            sweep,
            Attempt("dlx"),
            Attempt(_sat(instance), _EVEN if instance.rules else _RESERVE),
        ]
    if question.maximal:
        yield [Attempt("sat")]


def to_count_in_shards(instance: Instance, may_sweep: bool) -> Iterator[Stage]:
    """Plan a count that keeps a checkpoint or runs on a cluster."""
    if survey.is_puzzle(instance) and not instance.rules:
        yield [Attempt("bitboard")]
    if may_sweep and not _is_for_search(instance) and _is_narrow(instance, _COUNTABLE):
        yield [Attempt("profile")]
    yield [Attempt("dlx")]


def to_list(instance: Instance) -> Iterator[Stage]:
    """Plan a listing. A stream cannot be raced, so each stage is one method."""
    if _is_for_search(instance):
        yield [Attempt("dlx")]
    elif survey.is_puzzle(instance):
        yield [Attempt("bitboard")]
    yield [Attempt(_LISTING_SWEEP)]
    searchable = survey.has_multiplicities(instance) and not instance.rules
    yield [Attempt("dlx" if searchable else _sat(instance))]


def to_optimize(instance: Instance) -> Iterator[Stage]:
    """Plan an optimisation. CP-SAT gives good packings early, and the sweep good bounds."""
    yield [Attempt(_QUICK_SWEEP)]
    yield [Attempt("profile", _LIKELY), Attempt(_CPSAT_WITH_LP)]


def _only(strategy: str) -> Callable[[Instance], list[Stage]]:
    return lambda _: [[Attempt(strategy)]]


#: The plans that depend on nothing but the instance and the kind of question.
PLANS: dict[str, Callable[[Instance], Iterable[Stage]]] = {
    "tilings": to_list,
    "sample": _only("profile"),
    "optimize": to_optimize,
    "series": lambda instance: [[Attempt("profile" if instance.rules else "strip")]],
    "paths": _only("plug"),
    "find_path": _only("plug"),
}
