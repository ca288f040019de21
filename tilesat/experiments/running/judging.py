"""Compare the answers on each instance with one another and with the known answer.

The known answer comes from a manifest or from the instance's construction. A checked tiling is
proof, and beats even that. The known answer beats any bare claim. Where bare claims conflict and
nothing decides, all of them are disputed: a vote would let five settings of one faulty solver
outweigh a correct one. Under a goal, a checked packing refutes every claim that none is so good.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tilesat.arguments import check_fields
from tilesat.experiments.running.records import Outcome, Record
from tilesat.model import Optimize, digits


@dataclass(frozen=True)
class Disagreement:
    """An instance whose answers do not fit together.

    ``claims`` lists who gave each answer. The ``wrong`` solvers are refuted; between the
    ``disputed`` ones nothing decides. Neither kind scores.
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
        blame = {"wrong": self.wrong, "disputed": self.disputed}
        found = [f"{word}: {' and '.join(who)}" for word, who in blame.items() if who]
        built = any("the construction" in who for who in self.claims.values())
        return "; ".join(found) or f"wrong: the {'construction' if built else 'manifest'}"

    def __str__(self) -> str:
        claims = "; ".join(f"{claim} ({' and '.join(who)})" for claim, who in self.claims.items())
        return f"{self.instance}: {claims}. Verdict: {self.verdict}"


def judged(runs: Iterable[Record]) -> tuple[list[Record], list[Disagreement]]:
    """Return the runs, with faulty answers marked in copies, and the disagreements."""
    by_instance: dict[tuple[str, str | None], list[Record]] = defaultdict(list)
    for run in runs:
        by_instance[run["digest"], run["goal"]].append(run)
    marked, disagreements = [], []
    for group in by_instance.values():
        outcomes, manifest_refuted = (_optima if group[0]["goal"] else _outcomes)(group)
        own: list[Record] = [
            run if outcome == run["outcome"] else {**run, "outcome": outcome}
            for run, outcome in zip(group, outcomes, strict=True)
        ]
        marked += own
        if manifest_refuted or "wrong" in outcomes or "disputed" in outcomes:
            disagreements.append(_disagreement(own))
    return marked, disagreements


def _outcomes(runs: list[Record]) -> tuple[list[Outcome], bool]:
    """Return the outcome that each run on one instance deserves, and if the manifest is wrong."""
    proved = any(run["status"] == "tileable" for run in runs)
    listed = {_listed(run) for run in runs} - {None}
    credible = {c for c in listed if c and not (proved and _conflict(c, "tileable"))}
    facts = credible | ({"tileable"} if proved else set())
    claims = {_claim(run) for run in runs if run["status"] != "unknown"}
    refuted = {claim for claim in claims if any(_conflict(claim, fact) for fact in facts)}
    left = claims - refuted
    disputed = {claim for claim in left if any(_conflict(claim, other) for other in left)}

    def outcome(run: Record) -> Outcome:
        if run["status"] == "unknown":
            return run["outcome"]
        claim = _claim(run)
        return "wrong" if claim in refuted else "disputed" if claim in disputed else "answer"

    return [outcome(run) for run in runs], credible != listed


def _optima(runs: list[Record]) -> tuple[list[Outcome], bool]:
    """Like `_outcomes`, for runs that have the same goal."""
    best = min((cost for run in runs if (cost := costs(run)[1]) is not None), default=None)
    listed = {_listed(run) for run in runs} - {None}

    def outcome(run: Record) -> Outcome:
        if run["status"] == "untileable":
            return "wrong" if best is not None or listed - {"untileable"} else "answer"
        bound = costs(run)[0]
        if best is not None and bound is not None and bound > best:
            return "wrong"
        return run["outcome"] if run["status"] == "unknown" else "answer"

    return [*map(outcome, runs)], best is not None and "untileable" in listed


def costs(run: Record) -> tuple[int | None, int | None]:
    """Return the least cost that an optimisation thinks possible, and that of its best packing."""
    ends = (run["value"],) * 2 if run["status"] == "optimal" else (run["lower"], run["upper"])
    sign = Optimize(run["goal"]).sign if run["goal"] else 1
    bound, found = (None if end is None else sign * end for end in ends[::sign])
    return bound, found


def answer_of(run: Record) -> str:
    """Return what a run has found out, or else what is listed, in words."""
    return _in_words(_claim(run) if run["outcome"] == "answer" else _listed(run) or "open")


def _claim(run: Record) -> str:
    """Return ``tileable``, ``untileable``, an optimum, or a count above zero."""
    if run["status"] == "optimal":
        return f"optimum {digits(run['value'] or 0)}"
    return "untileable" if run["count"] == "0" else run["count"] or run["status"]


def _listed(run: Record) -> str | None:
    if (
        run["goal"] and Optimize(run["goal"]).allows_gaps
    ):  # That there is no tiling says nothing here.
        return None
    count = run["expected_count"]
    return "untileable" if count == "0" else count or run["expected_status"]


def _conflict(one: str, other: str) -> bool:
    pair = {one, other}
    return len(pair) == 2 and ("untileable" in pair or "tileable" not in pair)


def _disagreement(runs: list[Record]) -> Disagreement:
    claims: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        if listed := _listed(run):
            claims[_in_words(listed)].add(f"the {run['expected_by'] or 'manifest'}")
        if run["status"] != "unknown":
            claims[_in_words(_claim(run))].add(run["solver"])
        elif (run["lower"], run["upper"]) != (None, None):
            low, high = ("?" if end is None else end for end in (run["lower"], run["upper"]))
            claims[f"optimum from {low} to {high}"].add(run["solver"])
        elif run["outcome"] == "wrong":
            claims["a tiling that the checker rejects"].add(run["solver"])

    def solvers(outcome: Outcome) -> list[str]:
        return sorted({run["solver"] for run in runs if run["outcome"] == outcome})

    return Disagreement(
        runs[0]["instance"],
        runs[0]["digest"],
        {claim: sorted(who) for claim, who in sorted(claims.items())},
        solvers("wrong"),
        solvers("disputed"),
    )


def _in_words(claim: str) -> str:
    return f"count {claim}" if claim.isdecimal() else claim
