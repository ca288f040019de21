"""`label`: settle a folder's open instances, and keep the evidence."""

import itertools
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import cast

from tilesat.cover.named_cover import Problem
from tilesat.errors import InputError, note, printable
from tilesat.experiments.running.benchmarking import (
    SolverLike,
    finite_limits,
    strategies_of,
    trials_of,
)
from tilesat.experiments.running.log import opened
from tilesat.experiments.running.records import CUT_OFF, standing
from tilesat.experiments.running.subjects import Subject, is_instance
from tilesat.experiments.running.sweeping import Sweep, meter
from tilesat.files import StrPath
from tilesat.formats.answers import save_evidence
from tilesat.formats.load import load
from tilesat.generators.families import constructed_status
from tilesat.generators.family import Status
from tilesat.generators.manifest import EVIDENCE, Entry, read_manifest, update_manifest
from tilesat.model import Instance, Result, Solve
from tilesat.runtime.executor import checked_jobs
from tilesat.runtime.limits import Limits
from tilesat.runtime.run import Progress
from tilesat.solvers.strategy import Strategy

#: It lets a later call skip the instances on which no more time would be spent.
_LOG = "label.jsonl"


def label(
    folder: StrPath,
    *,
    timeout: float,
    solver: SolverLike = "auto",
    every: bool = False,
    memory: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Entry]:
    """Settle the open instances in a folder, and return its manifest, which is made if need be.

    Each answer goes into the manifest as soon as it is found, with its checked tiling or
    certificate in a file beside the instance. ``every`` finds evidence for the answers that lack it
    too. The limits are those of `bench`. An instance that was cut off is tried again only under a
    higher one.
    """
    limits = finite_limits(timeout, memory)
    jobs = checked_jobs(jobs)
    strategy = one_strategy(solver)
    if not Path(folder).is_dir():
        raise InputError(f"there is no folder {folder}")
    listed = {entry.path: entry for entry in read_manifest(folder)}
    contested = _contested_evidence(listed.values())
    files = [p for p in sorted(Path(folder).iterdir()) if p.is_file() and is_instance(Path(p.name))]
    if not (instances := {path: load(path) for path in [*listed, *files]}):
        raise InputError(f"the folder {folder} holds no .json, .txt or .dlx files")
    entries = update_manifest(folder, (_entry(p, i, listed.get(p)) for p, i in instances.items()))
    wanted = [
        (entry, instances[entry.path])
        for entry in entries
        if entry.status == "open"
        or entry.evidence in contested
        or ((every or entry.evidence) and not entry.has_evidence)
    ]
    settle(Path(folder), wanted, strategy, limits, jobs, scheduler, progress)
    return read_manifest(folder)


def one_strategy(solver: SolverLike) -> dict[str, Strategy]:
    """Return a strategy by its name, as an experiment would run it."""
    if len(strategies := strategies_of(solver)) > 1:
        raise InputError(f"name one strategy, not {len(strategies)}")
    return strategies


def settle(
    folder: Path,
    wanted: Iterable[tuple[Entry, Problem]],
    strategy: dict[str, Strategy],
    limits: Limits,
    jobs: int,
    scheduler: str | None,
    progress: Progress | None,
) -> None:
    """Look for the evidence of some entries, and add what is found to the manifest."""
    subjects, entries = dict[str, Subject](), dict[str, list[Entry]]()
    for entry, instance in wanted:
        subjects.setdefault(entry.digest, Subject(instance, entry.path.name, entry.family))
        entries.setdefault(entry.digest, []).append(entry)
    if not (
        plan := trials_of(subjects.values(), Solve(certify=True), strategy, limits, jobs, scheduler)
    ):
        return
    files = _evidence_files(read_manifest(folder))
    with opened(folder / _LOG) as log:
        failed = standing([run for run in log.earlier if run["outcome"] in CUT_OFF], cold=False)
        to_do = [trial for trial in plan if trial.is_due(failed.get(trial.key))]
        show = meter(progress, len(plan), len(plan) - len(to_do))
        with closing(Sweep(to_do, log).runs(jobs, scheduler)) as sweep:
            for made in sweep:
                run, evidence = made
                if evidence:
                    settled = [_with(evidence, e, files[e.path]) for e in entries[run["digest"]]]
                    update_manifest(folder, settled)
                elif run["outcome"] not in ("answer", *CUT_OFF):
                    note(printable(f"{run['instance']}: {run['detail']}"))
                show(made)


def _entry(path: Path, instance: Problem, listed: Entry | None) -> Entry:
    if listed and listed.digest == instance.digest:
        return listed
    if listed:
        note(f"{path.name} is not the instance that its manifest listed, and is labelled anew")
    if not isinstance(instance, Instance):
        return Entry(path, instance.digest, "", "open", "")
    status = constructed_status(instance)
    known_by = "" if status == "open" else "its construction"
    return Entry(path, instance.digest, str(instance.meta.get("family", "")), status, known_by)


def _contested_evidence(entries: Iterable[Entry]) -> set[Path]:
    """Return the files that are listed as the evidence of two different instances."""
    claims = {(entry.evidence, entry.digest) for entry in entries if entry.evidence}
    return {path for path, times in Counter(path for path, _ in claims).items() if times > 1}


def _evidence_files(entries: list[Entry]) -> dict[Path, Path]:
    """Return a file of its own for the evidence of each instance, such as a.txt and a.txt.json."""
    holders = {entry.evidence: entry.path for entry in reversed(entries) if entry.evidence}
    files = {}
    for entry in entries:
        name = entry.path.name
        numbered = (f"{name}.{number}" for number in itertools.count(2))
        for stem in itertools.chain([name.removesuffix(".json"), name], numbered):
            files[entry.path] = entry.path.with_name(stem + EVIDENCE)
            if holders.setdefault(files[entry.path], entry.path) == entry.path:
                break
    return files


def _with(evidence: Result, entry: Entry, path: Path) -> Entry:
    """Write an entry's evidence to ``path``, and return the entry that names it."""
    if entry.status not in ("open", evidence.status):
        note(f"{entry.path.name} is {evidence.status}, although its manifest said {entry.status}")
        entry = replace(entry, count=None)
    save_evidence(evidence, path)
    kind = "tiling" if evidence.status == "tileable" else "certificate"
    status = cast(Status, evidence.status)
    return replace(entry, status=status, known_by=f"a checked {kind}", evidence=path)
