"""`curate`: generate, solve and select, until there is a set of the difficulty that was asked for.

Candidates come in a fixed order, and are measured in conflicts, which do not depend on the machine
or on its load. The first candidates whose conflicts lie in the wanted range, the *band*, are taken.
So the set depends on the arguments alone.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

from tilesat.api.options import LimitBy
from tilesat.arguments import check_fields, one_of, whole, wholes
from tilesat.errors import Declined, InputError
from tilesat.experiments.analysis.scores import statistic
from tilesat.experiments.running.benchmarking import bench
from tilesat.experiments.running.records import Record
from tilesat.experiments.running.setting_up import Setup, SolverLike, finite_limits, one_strategy
from tilesat.experiments.running.workers import Workers
from tilesat.experiments.sets.evidence import find_evidence
from tilesat.files import StrPath
from tilesat.generators.families import find, generate
from tilesat.generators.family import Status
from tilesat.generators.folder import Folder
from tilesat.generators.manifest import Entry, entry_for, read_manifest
from tilesat.model import Instance
from tilesat.runtime.executor import checked_jobs
from tilesat.runtime.run import Progress

#: The log of the runs that measure the candidates, in the set's folder.
_LOG = "candidates.jsonl"
#: By default, `curate` tries this many candidates for each instance that is wanted.
_TRIES_EACH = 40
#: By default it tries at least this many in all, however few are wanted.
_FEWEST_TRIES = 200
#: The candidates in one call of `bench`, for each of the jobs on this machine.
_BATCH = 4
#: The candidates in one call of `bench` on a cluster.
_CLUSTER_BATCH = 128
_ANSWERS = ("tileable", "untileable")

# Why candidates are rejected. Each ends a sentence that begins with their number.
_TOO_EASY = "were too easy"
_TOO_HARD = "were too hard"
_QUOTA_FULL = "fitted, but had the answer that was full"
#: The reason, by the outcome of a run that gave no answer.
_UNANSWERED = {"budget": _TOO_HARD, "timeout": "ran out of time", "memout": "ran out of memory"}
#: What to try, by the commonest reason.
_ADVICE = {
    _TOO_EASY: "larger sizes or a lower band",
    _TOO_HARD: "smaller sizes or a higher band",
    _QUOTA_FULL: "other parameters or more tries",
}


@dataclass(frozen=True)
class Curated:
    """The manifest ``entries`` of the chosen instances, and an account of the search.

    ``tried`` is the number of candidates, and ``rejected`` counts those not chosen, by reason.
    ``shortfall`` says what the set lacks, and is empty if the set is complete.
    """

    entries: list[Entry]
    tried: int
    rejected: dict[str, int]
    shortfall: str

    def __post_init__(self) -> None:
        check_fields(self)


def curate(
    family: str,
    sizes: int | Iterable[int],
    count: int,
    conflicts: tuple[int, int],
    output: StrPath,
    *,
    answer: Literal["both", "tileable", "untileable"] = "both",
    solver: SolverLike = "sat",
    seed: int = 0,
    tries: int | None = None,
    timeout: float = 600,
    limit_by: LimitBy = "wall",
    memory: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> Curated:
    """Fill the folder ``output`` with ``count`` instances of a family, each with its evidence.

    Each instance takes the ``solver`` from ``conflicts[0]`` to ``conflicts[1]`` conflicts. Half of
    the instances are tileable and half are not, unless one ``answer`` is asked for. A parameter of
    the family may be a list of values. The generator's seeds go up from ``seed``, and at most
    ``tries`` candidates are generated.
    """
    limits = finite_limits(timeout, memory, limit_by)
    jobs = checked_jobs(jobs)
    strategies = one_strategy(solver)
    [(solver_name, strategy)] = strategies.items()
    band = _band(conflicts)
    if strategy.solver.delegates or strategy.threads:
        raise InputError(
            f"the conflicts of {solver_name} depend on timing; name one solver, such as sat"
        )
    quotas = _quotas(whole(count, "count", least=1), answer)
    if tries is None:
        tries = max(_FEWEST_TRIES, _TRIES_EACH * count)
    tries = whole(tries, "tries", least=1)
    candidates = _candidates(family, sizes, whole(seed, "seed", least=0), parameters, tries)
    selection = _Selection(family, band, quotas)
    folder = Path(output)
    batch_size = _CLUSTER_BATCH if scheduler else _BATCH * jobs

    while selection.has_room:
        batch = list(itertools.islice(candidates, batch_size))
        if not batch:
            break
        if progress:
            found = len(selection.taken)
            progress(f"{found:,} of {count:,} found in {selection.tried:,} tries", found / count)
        runs = bench(
            batch,
            solver,
            timeout=timeout,
            limit_by=limit_by,
            memory=memory,
            conflicts=band.most,
            output=folder / _LOG,
            jobs=jobs,
            scheduler=scheduler,
        )
        for instance, run in zip(batch, runs, strict=True):
            if selection.has_room:
                selection.consider(instance, run)

    entries = _write_instances(folder, selection.taken, solver_name)
    without_evidence = [
        (entry, instance)
        for entry, (instance, _) in zip(entries, selection.taken, strict=True)
        if not entry.has_evidence
    ]
    setup = Setup(strategies, limits, Workers(jobs, scheduler))
    find_evidence(folder, without_evidence, setup, progress)
    # `find_evidence` has updated the manifest, so the entries are read again.
    listed = {entry.path: entry for entry in read_manifest(folder)}
    entries = [listed[entry.path] for entry in entries]
    shortfall = _shortfall(selection, entries)
    return Curated(entries, selection.tried, dict(selection.rejected), shortfall)


class _Band(NamedTuple):
    """The conflicts that an instance of the set may need."""

    least: int
    most: int


def _band(conflicts: object) -> _Band:
    ends = wholes(conflicts, "conflicts")
    if len(ends) == 2:
        least, most = ends
        if 0 <= least <= most and most > 0:
            return _Band(least, most)
    raise InputError(f"conflicts are a least and a greatest number, not {conflicts!r:.60}")


def _quotas(count: int, answer: str) -> dict[str, int]:
    """Return how many instances are wanted with each answer."""
    one_of(answer, "answer", ("both", *_ANSWERS))
    if answer == "both":
        return {"tileable": count - count // 2, "untileable": count // 2}
    return {each: count if each == answer else 0 for each in _ANSWERS}


class _Selection:
    """The candidates that have been taken so far, and a tally of the others."""

    def __init__(self, family: str, band: _Band, quotas: dict[str, int]) -> None:
        self.family = family
        self.band = band
        #: How many more instances are wanted with each answer.
        self.wanted = dict(quotas)
        answer = find(family).answer
        #: The answers that the family's members can have.
        self.possible = _ANSWERS if answer == "either" else (answer,)
        self.taken: list[tuple[Instance, Record]] = []
        self.rejected: Counter[str] = Counter()

    @property
    def tried(self) -> int:
        return len(self.taken) + self.rejected.total()

    @property
    def has_room(self) -> bool:
        """Whether another member of the family could still be taken."""
        return any(self.wanted[answer] > 0 for answer in self.possible)

    def consider(self, instance: Instance, run: Record) -> None:
        """Take a candidate if its run fits the band, and its answer is still wanted."""
        reason = _misfit(run, self.band)
        if reason is not None:
            self.rejected[reason] += 1
        elif self.wanted[run["status"]] == 0:
            self.rejected[_QUOTA_FULL] += 1
        else:
            self.wanted[run["status"]] -= 1
            self.taken.append((instance, run))


def _candidates(
    family: str,
    sizes: int | Iterable[int],
    first_seed: int,
    parameters: dict[str, Any],
    tries: int,
) -> Iterator[Instance]:
    """Yield different instances: for each seed, every size with every choice of parameters."""
    sides = wholes(sizes if isinstance(sizes, Iterable) else [sizes], "sizes")
    lists = [value if isinstance(value, list | range) else [value] for value in parameters.values()]
    choices = [dict(zip(parameters, values, strict=True)) for values in itertools.product(*lists)]
    if not sides or not choices:
        raise InputError("there are no sizes, or no values of some parameter")
    seeds = itertools.count(first_seed) if find(family).seeded else [first_seed]
    arguments = ((seed, size, choice) for seed in seeds for size in sides for choice in choices)
    seen = set()
    for seed, size, choice in itertools.islice(arguments, tries):
        try:
            instance = generate(family, size, seed, **choice)
        except InputError:
            if seed == first_seed:
                raise
            continue  # These arguments worked with the first seed, so only this seed is unlucky.
        if instance.digest not in seen:
            seen.add(instance.digest)
            yield instance


def _misfit(run: Record, band: _Band) -> str | None:
    """Return why a run does not fit the band, or ``None`` if it does."""
    if run["outcome"] == "declined":
        raise Declined(run["detail"] or "")
    if run["outcome"] != "answer":
        return _UNANSWERED.get(run["outcome"], "made the solver fail")
    conflicts = statistic(run, "conflicts")
    if conflicts is None:
        return "were solved with no count of conflicts" if band.least > 0 else None
    if conflicts < band.least:
        return _TOO_EASY
    if conflicts > band.most:
        return _TOO_HARD
    return None


def _write_instances(
    folder: Path, taken: list[tuple[Instance, Record]], solver: str
) -> list[Entry]:
    """Write the instances and return their manifest entries, which keep any earlier evidence."""
    with Folder(folder) as target:
        for instance, run in taken:
            entry = entry_for(folder / f"{instance.name}.json", instance)
            if entry.status == "open":
                status = cast(Status, run["status"])
                entry = replace(entry, status=status, known_by=f"a run of {solver}")
            conflicts = int(statistic(run, "conflicts") or 0)
            target.add(instance, replace(entry, conflicts=conflicts))
    return [target.entries[f"{instance.name}.json"] for instance, _ in taken]


def _shortfall(selection: _Selection, entries: list[Entry]) -> str:
    """Return what a set lacks and what to try, or an empty string if it is complete."""
    sentences = []
    rejected = selection.rejected
    lacking = {answer: n for answer, n in selection.wanted.items() if n > 0}
    if lacking:
        amounts = " and ".join(f"{n} {answer}" for answer, n in lacking.items())
        sentences.append(f"The set lacks {amounts}.")
    if lacking and rejected:
        reasons = ", ".join(f"{n:,} {reason}" for reason, n in rejected.most_common())
        sentences.append(f"Of {selection.tried:,} tried, {reasons}.")
    if any(answer not in selection.possible for answer in lacking):
        only = selection.possible[0]
        sentences.append(
            f"Every member of {selection.family} is {only}, so ask for that answer alone."
        )
    if selection.has_room:
        commonest = max(rejected, key=rejected.__getitem__, default=_TOO_EASY)
        advice = _ADVICE.get(commonest, "higher limits, or a solver that counts conflicts")
        sentences.append(f"Try {advice}.")
    without_evidence = sum(not entry.has_evidence for entry in entries)
    if without_evidence:
        sentences.append(f"The evidence for {without_evidence} was not found within the limits.")
    return " ".join(sentences)
