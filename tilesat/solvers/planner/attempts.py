"""The attempts and the figures that the plans for several questions share."""

from tilesat.solvers.planner.plan import Attempt, alone

#: Up to this many cells, a count is over before presolve has loaded its libraries.
TINY_AREA = 150
#: With a frontier of up to so many cells, a sweep beats counting one by one.
COUNTABLE_FRONTIER = 80
#: Up to this many clauses, a short run of CaDiCaL is quicker than loading any other library.
PROBE_CLAUSES = 150_000
#: That short run, the *probe*, gives up after so many conflicts.
PROBE_CONFLICTS = 3_000
#: Beyond so many clauses an item, the sequential counter beats the pairwise encoding.
_PAIRWISE_PER_ITEM = 2_000
#: A formula of so many clauses takes long to load, and then the counter wins sooner.
_MANY_CLAUSES = 2_000_000
#: This takes the place of `_PAIRWISE_PER_ITEM` in such a formula.
_PAIRWISE_PER_ITEM_OF_MANY = 300

SAT_PROBE = alone("sat", max_conflicts=PROBE_CONFLICTS)
#: A sweep of about a tenth of a second.
QUICK_SWEEP = alone("profile", max_states=2_000_000)


def cpsat_with_lp(*, share: float = 1, delay: float = 0) -> Attempt:
    """Return CP-SAT with its full LP, which finds colouring arguments and good bounds."""
    return Attempt("cpsat", {"linearization_level": 2}, share=share, delay=delay)


def sat_for(clauses: int, items: int, *, share: float = 1, delay: float = 0) -> Attempt:
    """Return ``sat`` in the encoding that suits a problem whose pairwise CNF has some clauses."""
    most_each = _PAIRWISE_PER_ITEM if clauses < _MANY_CLAUSES else _PAIRWISE_PER_ITEM_OF_MANY
    settings = {"encoding": "seqcounter"} if clauses > most_each * items else {}
    return Attempt("sat", settings, share=share, delay=delay)
