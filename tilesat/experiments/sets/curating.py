"""`curate`: generate, solve and select, until there is a set of the difficulty that was asked for.

Candidates come in a fixed order, and are measured in conflicts, which do not depend on the machine
or on its load. The first that fit are taken. So the set depends on the arguments alone.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, cast

from tilesat.arguments import check_fields, one_of, whole, wholes
from tilesat.errors import Declined, InputError
from tilesat.experiments.analysis.scores import statistic
from tilesat.experiments.running.benchmarking import SolverLike, bench, limits_of
from tilesat.experiments.running.records import Record
from tilesat.experiments.sets.labelling import one_strategy, settle
from tilesat.files import StrPath
from tilesat.generators.families import find, generate
from tilesat.generators.family import Status
from tilesat.generators.folder import Folder
from tilesat.generators.manifest import Entry, entry_for, read_manifest
from tilesat.model import Instance
from tilesat.runtime.run import Progress

_LOG = "candidates.jsonl"
#: Unless told otherwise, it tries so many candidates for each instance, and at least so many.
_TRIES_EACH, _FEWEST_TRIES = 40, 200
#: So many candidates are solved at a time: for each core here, or on a cluster.
_BATCH, _CLUSTER_BATCH = 4, 128
_ANSWERS = ("tileable", "untileable")
_EASY, _HARD, _SPARE = "were too easy", "were too hard", "fitted, but had the answer that was full"


@dataclass(frozen=True)
class Curated:
    """The ``entries`` chosen among so many that were ``tried``, and why the others were not.

    ``shortfall`` says what the set lacks, and is empty if it is whole.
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
    memory: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> Curated:
    """Fill the folder ``output`` with ``count`` instances of a family, each with its evidence.

    The ``solver`` needs from ``conflicts[0]`` to ``conflicts[1]`` conflicts for each. Half of them
    are tileable and half are not, unless one ``answer`` is asked for. A parameter of the family may
    be a list of values. Seeds go up from ``seed``, until there have been so many ``tries``.
    """
    limits, strategy = limits_of(timeout, memory, jobs), one_strategy(solver)
    [(name, chosen)], band = strategy.items(), wholes(conflicts, "conflicts")
    if len(band) != 2 or not 0 <= band[0] <= band[1] or not band[1]:
        raise InputError(f"conflicts are a least and a greatest number, not {conflicts!r:.60}")
    if chosen.solver.delegates or chosen.threads:
        raise InputError(f"the conflicts of {name} depend on timing; name one solver, such as sat")
    room = _quotas(whole(count, "count", least=1), answer)
    tries = max(_FEWEST_TRIES, _TRIES_EACH * count) if tries is None else whole(tries, "tries", 1)
    rejected, taken, tried = Counter[str](), list[tuple[Instance, Record]](), 0
    candidates = _candidates(family, sizes, whole(seed, "seed", 0), parameters, tries)
    possible = [each for each in _ANSWERS if find(family).answer in ("either", each)]
    folder = Path(output)
    measure = partial(
        bench, timeout=timeout, memory=memory, conflicts=band[1], output=folder / _LOG
    )

    while any(map(room.get, possible)):
        batch = list(itertools.islice(candidates, _CLUSTER_BATCH if scheduler else _BATCH * jobs))
        if not batch:
            break
        if progress:
            progress(f"{len(taken):,} of {count:,} found in {tried:,} tries", len(taken) / count)
        runs = measure(batch, solver, jobs=jobs, scheduler=scheduler)
        for instance, run in zip(batch, runs, strict=True):
            if any(map(room.get, possible)):
                tried += 1
                if reason := _rejection(run, band) or _SPARE * (not room[run["status"]]):
                    rejected[reason] += 1
                else:
                    room[run["status"]] -= 1
                    taken.append((instance, run))

    entries = _deliver(folder, taken, name)
    lacking = [(e, i) for e, (i, _) in zip(entries, taken, strict=True) if not e.has_evidence]
    settle(folder, lacking, strategy, limits, scheduler, progress)
    final = {entry.path: entry for entry in read_manifest(folder)}
    entries = [final[entry.path] for entry in entries]
    shortfall = _shortfall(family, room, possible, rejected, tried, entries)
    return Curated(entries, tried, dict(rejected), shortfall)


def _quotas(count: int, answer: str) -> dict[str, int]:
    if one_of(answer, "answer", ("both", *_ANSWERS)) == "both":
        return {"tileable": count - count // 2, "untileable": count // 2}
    return {each: count * (each == answer) for each in _ANSWERS}


def _candidates(
    family: str, sizes: int | Iterable[int], first: int, parameters: dict[str, Any], tries: int
) -> Iterator[Instance]:
    """Yield different instances: for each seed, every size with every choice of parameters."""
    sides = wholes(sizes if isinstance(sizes, Iterable) else [sizes], "sizes")
    lists = [value if isinstance(value, list | range) else [value] for value in parameters.values()]
    if not (kinds := list(itertools.product(sides, *lists))):
        raise InputError("there are no sizes, or no values of some parameter")
    seeds = itertools.count(first) if find(family).seeded else [first]
    arguments = ((seed, *kind) for seed in seeds for kind in kinds)
    seen = set()
    for seed, size, *values in itertools.islice(arguments, tries):
        try:
            instance = generate(family, size, seed, **dict(zip(parameters, values, strict=True)))
        except InputError:
            if seed == first:
                raise
            continue  # The parameters are sound, and this seed has jammed.
        if instance.digest not in seen:
            seen.add(instance.digest)
            yield instance


def _rejection(run: Record, band: tuple[int, ...]) -> str:
    """Return why a run does not fit the band, or nothing."""
    if run["outcome"] == "declined":
        raise Declined(run["detail"] or "")
    if run["outcome"] != "answer":
        reasons = {"budget": _HARD, "timeout": "ran out of time", "memout": "ran out of memory"}
        return reasons.get(run["outcome"], "made the solver fail")
    if (conflicts := statistic(run, "conflicts")) is None and band[0]:
        return "were solved with no count of conflicts"
    return _EASY if (conflicts or 0) < band[0] else _HARD * ((conflicts or 0) > band[1])


def _deliver(folder: Path, taken: list[tuple[Instance, Record]], solver: str) -> list[Entry]:
    """Write the instances, and list them. Evidence that an earlier call found is kept."""
    with Folder(folder) as target:
        for instance, run in taken:
            entry = entry_for(folder / f"{instance.name}.json", instance)
            if entry.status == "open":
                status = cast(Status, run["status"])
                entry = replace(entry, status=status, known_by=f"a run of {solver}")
            conflicts = int(statistic(run, "conflicts") or 0)
            target.add(instance, replace(entry, conflicts=conflicts))
    return [target.entries[f"{instance.name}.json"] for instance, _ in taken]


def _shortfall(
    family: str,
    room: dict[str, int],
    possible: list[str],
    rejected: Counter[str],
    tried: int,
    entries: list[Entry],
) -> str:
    sentences = []
    if lacking := " and ".join(f"{n} {answer}" for answer, n in room.items() if n):
        reasons = ", ".join(f"{n:,} {reason}" for reason, n in rejected.most_common())
        sentences += [
            f"The set lacks {lacking}.",
            *[f"Of {tried:,} tried, {reasons}."] * bool(reasons),
        ]
    if any(n for answer, n in room.items() if answer not in possible):
        sentences.append(
            f"Every member of {family} is {possible[0]}, so ask for that answer alone."
        )
    if any(map(room.get, possible)):
        advice = {
            _EASY: "larger sizes or a lower band",
            _HARD: "smaller sizes or a higher band",
            _SPARE: "other parameters or more tries",
        }
        usual = max(rejected, key=rejected.__getitem__, default=_EASY)
        sentences.append(
            f"Try {advice.get(usual, 'higher limits, or a solver that counts conflicts')}."
        )
    if bare := sum(not entry.has_evidence for entry in entries):
        sentences.append(f"The evidence for {bare} was not found within the limits.")
    return " ".join(sentences)
