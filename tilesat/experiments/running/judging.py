"""Compare the answers on each instance with one another and with the known answer.

A run's ``status`` is what its solver found, and judging never changes it. A run's ``outcome`` is
how the run is scored, and judging may turn that from ``answer`` to ``wrong`` or ``disputed``.

The known answer comes from a manifest or from the instance's construction. A checked tiling is
proof, and beats even the known answer, which in turn beats any unproved claim. Where unproved
claims conflict and nothing decides, all of them are disputed: a vote would let five settings of one
faulty solver outweigh a correct solver. In an optimisation, a checked packing refutes every claim
that no packing is so good.

Every tiling or packing in a run has passed the checker. If the checker rejected the answer, the run
was logged with the status ``unknown`` and the outcome ``wrong``.

A claim is a string: ``tileable``, ``untileable``, a count above zero, ``at least`` and such a
count, or ``optimum`` and a value.

An estimate is held to the claims, and never they to it, since it may be off by chance. It is wrong
if it contradicts a claim that stands. Estimates that only contradict each other are disputed.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from tilesat.arguments import check_fields
from tilesat.experiments.running.records import Outcome, Record, estimate_of
from tilesat.model import Estimated, Optimize, digits

#: The claimant of a known answer whose ``expected_by`` is ``construction``.
_THE_CONSTRUCTION = "the construction"
#: How the claim of a lower bound begins.
_AT_LEAST = "at least "


@dataclass(frozen=True)
class Disagreement:
    """An instance whose answers do not fit together.

    ``claims`` lists the claimants of each answer: solvers, "the manifest" or "the construction".
    The ``wrong`` solvers are refuted; between the ``disputed`` solvers nothing decides. Neither a
    wrong nor a disputed run counts as solved.
    """

    instance: str
    digest: str
    claims: dict[str, list[str]]
    wrong: list[str]
    disputed: list[str]

    def __post_init__(self) -> None:
        check_fields(self)

    @property
    def verdict(self) -> str:
        """Who is at fault, in words."""
        findings = []
        if self.wrong:
            findings.append(f"wrong: {' and '.join(self.wrong)}")
        if self.disputed:
            findings.append(f"disputed: {' and '.join(self.disputed)}")
        if findings:
            return "; ".join(findings)
        # No solver is at fault, so the known answer is.
        if any(_THE_CONSTRUCTION in claimants for claimants in self.claims.values()):
            return "wrong: the construction"
        return "wrong: the manifest"

    def __str__(self) -> str:
        claims = "; ".join(f"{claim} ({' and '.join(who)})" for claim, who in self.claims.items())
        return f"{self.instance}: {claims}. Verdict: {self.verdict}"


class _Ruling(NamedTuple):
    """What is found about the runs on one instance."""

    #: The outcome that each run deserves.
    outcomes: list[Outcome]
    refutes_known_answer: bool

    @property
    def finds_fault(self) -> bool:
        return self.refutes_known_answer or "wrong" in self.outcomes or "disputed" in self.outcomes


def judged(runs: Iterable[Record]) -> tuple[list[Record], list[Disagreement]]:
    """Return the runs, with faulty answers marked in copies, and the disagreements."""
    by_instance_and_goal: dict[tuple[str, str | None], list[Record]] = defaultdict(list)
    for run in runs:
        by_instance_and_goal[run["digest"], run["goal"]].append(run)
    all_marked = []
    disagreements = []
    for (_, goal), group in by_instance_and_goal.items():
        ruling = _rule_on_optima(group) if goal else _rule_on_tilings(group)
        marked = [
            _with_outcome(run, outcome) for run, outcome in zip(group, ruling.outcomes, strict=True)
        ]
        all_marked += marked
        if ruling.finds_fault:
            disagreements.append(_disagreement(marked))
    return all_marked, disagreements


def _with_outcome(run: Record, outcome: Outcome) -> Record:
    return run if run["outcome"] == outcome else {**run, "outcome": outcome}


def _rule_on_tilings(runs: list[Record]) -> _Ruling:
    """Judge the runs that solve or count one instance."""
    known = _known_claims(runs)
    has_checked_tiling = any(run["status"] == "tileable" for run in runs)
    proved = {"tileable"} if has_checked_tiling else set()
    refuted_known = _contradicted(known, by=proved)
    facts = proved | (known - refuted_known)

    claims = {_claim(run) for run in runs if _makes_a_claim(run)}
    refuted = _contradicted(claims, by=facts)
    unrefuted = claims - refuted
    disputed = _contradicted(unrefuted, by=unrefuted)

    standing = facts | (unrefuted - disputed)
    estimates = [estimate for estimate in map(estimate_of, runs) if estimate is not None]
    sound_estimates = [each for each in estimates if not _is_refuted(each, by=standing)]
    has_exact_count = any(claim.isdecimal() for claim in standing)

    def outcome(run: Record) -> Outcome:
        if estimate := estimate_of(run):
            if _is_refuted(estimate, by=standing):
                return "wrong"
            is_disputed = not has_exact_count and any(map(estimate.contradicts, sound_estimates))
            return "disputed" if is_disputed else run["outcome"]
        if not _makes_a_claim(run):
            return run["outcome"]
        claim = _claim(run)
        if claim in refuted:
            return "wrong"
        if claim in disputed:
            return "disputed"
        return run["outcome"] if run["status"] == "unknown" else "answer"

    return _Ruling([outcome(run) for run in runs], refutes_known_answer=bool(refuted_known))


def _makes_a_claim(run: Record) -> bool:
    if run["status"] == "unknown":
        return run["at_least"] not in (None, "0")
    return run["status"] != "estimated"


def _is_refuted(estimate: Estimated, *, by: set[str]) -> bool:
    # Decimal avoids Python's limit on the digits of a string that int() reads.
    counts = [int(Decimal(claim)) for claim in by if claim.isdecimal()]
    return "untileable" in by or any(map(estimate.contradicts, counts))


def _rule_on_optima(runs: list[Record]) -> _Ruling:
    """Judge the runs that optimise one instance for one goal."""
    known = _known_claims(runs)
    costs_found = [found for _, found in map(objective_bounds, runs) if found is not None]
    best_found = min(costs_found, default=None)
    has_packing = best_found is not None
    is_known_tileable = any(claim != "untileable" for claim in known)

    def outcome(run: Record) -> Outcome:
        if run["status"] == "untileable":
            return "wrong" if has_packing or is_known_tileable else "answer"
        # Even a run that was cut off is wrong if some checked packing beats its bound.
        least_possible, _ = objective_bounds(run)
        if best_found is not None and least_possible is not None and best_found < least_possible:
            return "wrong"
        return run["outcome"] if run["status"] == "unknown" else "answer"

    outcomes = [outcome(run) for run in runs]
    return _Ruling(outcomes, refutes_known_answer=has_packing and "untileable" in known)


def objective_bounds(run: Record) -> tuple[int | None, int | None]:
    """Return an optimisation's claimed lower bound on the cost, and the cost of its best packing.

    Either is ``None`` if the run has none. The cost is the goal's value, negated if the goal is to
    maximise, so that less is always better.
    """
    if run["status"] == "optimal":
        lower = upper = run["value"]
    else:
        lower = run["lower"]
        upper = run["upper"]
    if run["goal"] and Optimize(run["goal"]).sign < 0:
        return _negated(upper), _negated(lower)
    return lower, upper


def _negated(value: int | None) -> int | None:
    return None if value is None else -value


def answer_of(run: Record) -> str:
    """Return what a run has found out, or else the known answer, in words."""
    if run["outcome"] == "answer":
        return _in_words(_claim(run))
    return _in_words(_known_claim(run) or "open")


def _claim(run: Record) -> str:
    """Return what a run claims that has an answer, or a lower bound on the count."""
    if run["status"] == "unknown":
        return f"{_AT_LEAST}{run['at_least']}"
    if run["status"] == "optimal":
        # An optimal run always has a value: `or 0` is only for the type checker.
        return f"optimum {digits(run['value'] or 0)}"
    if estimate := estimate_of(run):
        low, high = estimate.interval
        return f"count from 10^{low:.3f} to 10^{high:.3f}"
    if run["count"] == "0":
        return "untileable"
    return run["count"] or run["status"]


def _known_claim(run: Record) -> str | None:
    """Return the known answer as a claim, if there is one that bears on the run's question."""
    if run["goal"] and Optimize(run["goal"]).allows_gaps:
        return None  # There are packings whether or not there is a tiling.
    if run["expected_count"] == "0":
        return "untileable"
    return run["expected_count"] or run["expected_status"]


def _known_claims(runs: list[Record]) -> set[str]:
    return {claim for claim in map(_known_claim, runs) if claim is not None}


def _contradicted(claims: set[str], *, by: set[str]) -> set[str]:
    """Return those of the ``claims`` that conflict with some claim in ``by``."""
    return {claim for claim in claims if any(_contradict(claim, other) for other in by)}


def _contradict(one: str, other: str) -> bool:
    """Say whether two claims cannot both be true."""
    if one == other:
        return False
    if one.startswith(_AT_LEAST):
        return _rules_out_bound(other, one)
    if other.startswith(_AT_LEAST):
        return _rules_out_bound(one, other)
    if "tileable" in (one, other):  # "tileable" agrees with any count above zero.
        return "untileable" in (one, other)
    return True


def _rules_out_bound(claim: str, bound: str) -> bool:
    if claim.isdecimal():
        return Decimal(claim) < Decimal(bound.removeprefix(_AT_LEAST))
    return claim == "untileable"


def _disagreement(runs: list[Record]) -> Disagreement:
    """Return who says what about an instance, given its runs with their faults marked."""
    claimants: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        if known := _known_claim(run):
            claimants[_in_words(known)].add(f"the {run['expected_by'] or 'manifest'}")
        if statement := _statement(run):
            claimants[statement].add(run["solver"])

    def solvers(outcome: Outcome) -> list[str]:
        return sorted({run["solver"] for run in runs if run["outcome"] == outcome})

    return Disagreement(
        instance=runs[0]["instance"],
        digest=runs[0]["digest"],
        claims={claim: sorted(who) for claim, who in sorted(claimants.items())},
        wrong=solvers("wrong"),
        disputed=solvers("disputed"),
    )


def _statement(run: Record) -> str | None:
    """Return whatever a run asserts, in words, even if that is no answer."""
    if run["status"] != "unknown" or _makes_a_claim(run):
        return _in_words(_claim(run))
    if run["lower"] is not None or run["upper"] is not None:
        lower = "?" if run["lower"] is None else run["lower"]
        upper = "?" if run["upper"] is None else run["upper"]
        return f"optimum from {lower} to {upper}"
    if run["outcome"] == "wrong":
        return "an answer that the checker rejects"
    return None


def _in_words(claim: str) -> str:
    return f"count {claim}" if claim.isdecimal() else claim
