"""`label`: solve a folder's *open* instances, whose answer is not known, and keep the evidence."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tilesat.cover.named_cover import Problem
from tilesat.errors import InputError, note
from tilesat.experiments.running.setting_up import Setup, SolverLike, finite_limits, one_strategy
from tilesat.experiments.running.workers import Workers
from tilesat.experiments.sets.evidence import find_evidence
from tilesat.files import StrPath
from tilesat.formats.load import load
from tilesat.generators.families import constructed_status
from tilesat.generators.listing import instance_files, no_instances_in
from tilesat.generators.manifest import Entry, read_manifest, update_manifest
from tilesat.model import Instance
from tilesat.runtime.executor import checked_jobs
from tilesat.runtime.run import Progress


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
    """Answer the open instances in a folder, and return its manifest, which is made if need be.

    Each answer goes into the manifest as soon as it is found, with its checked tiling or
    certificate in a file beside the instance. With ``every``, evidence is also found for known
    answers that lack it. The limits are those of `bench`. An instance whose run was cut off is
    tried again only under a higher limit.
    """
    limits = finite_limits(timeout, memory)
    workers = Workers(checked_jobs(jobs), scheduler)
    setup = Setup(one_strategy(solver), limits, workers)
    if not Path(folder).is_dir():
        raise InputError(f"there is no folder {folder}")

    listed = {entry.path: entry for entry in read_manifest(folder)}
    problems = {path: load(path) for path in [*listed, *instance_files(Path(folder))]}
    if not problems:
        raise no_instances_in(Path(folder))
    current = (_entry(path, problem, listed.get(path)) for path, problem in problems.items())
    entries = update_manifest(folder, current)

    contested = _contested_evidence(listed.values())
    wanted = [
        (entry, problems[entry.path])
        for entry in entries
        if _needs_evidence(entry, contested, every=every)
    ]
    find_evidence(Path(folder), wanted, setup, progress)
    return read_manifest(folder)


def _entry(path: Path, problem: Problem, listed: Entry | None) -> Entry:
    """Return the entry that is listed for a file, or a new one if the file is new or changed."""
    if listed and listed.digest == problem.digest:
        return listed
    if listed:
        note(f"{path.name} is not the instance that its manifest listed, and is labelled anew")
    if not isinstance(problem, Instance):
        return Entry(path, problem.digest, family="", status="open")
    family = str(problem.meta.get("family", ""))
    status = constructed_status(problem)
    known_by = "" if status == "open" else "its construction"
    return Entry(path, problem.digest, family, status, known_by)


def _contested_evidence(entries: Iterable[Entry]) -> set[Path]:
    """Return the files that are listed as the evidence of two different instances."""
    uses = {(entry.evidence, entry.digest) for entry in entries if entry.evidence}
    instances_per_file = Counter(file for file, _ in uses)
    return {file for file, n_instances in instances_per_file.items() if n_instances > 1}


def _needs_evidence(entry: Entry, contested: set[Path], *, every: bool) -> bool:
    if entry.status == "open" or entry.evidence in contested:
        return True
    # Evidence that is listed, but whose file has gone, is found again even without ``every``.
    should_have_evidence = every or entry.evidence is not None
    return should_have_evidence and not entry.has_evidence
