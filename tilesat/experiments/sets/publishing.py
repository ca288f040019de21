"""`publish`: make a labelled folder into a set that a referee can check without tilesat."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from tilesat.api.folders import fault_of
from tilesat.api.verifying import check_evidence
from tilesat.errors import InputError, WrongAnswer, note, printable
from tilesat.experiments.running.gathering import Benchmark
from tilesat.experiments.running.records import CUT_OFF
from tilesat.experiments.running.setting_up import Setup, finite_limits, one_strategy
from tilesat.experiments.running.workers import Workers
from tilesat.experiments.sets.front_matter import FRONT_MATTER, INDEX, write_front_matter
from tilesat.experiments.sets.members import Member
from tilesat.files import StrPath, write_file, writing
from tilesat.formats.load import load
from tilesat.generators.folder import Folder
from tilesat.generators.listing import short_names
from tilesat.generators.manifest import MANIFEST, Entry, read_manifest, update_manifest
from tilesat.model import Prove, Solve
from tilesat.runtime.executor import checked_jobs
from tilesat.runtime.run import Progress

#: Writes some of a member's files, and returns that member's entry as it then is.
_Writing = Callable[[], Entry]


def publish(
    folder: StrPath,
    output: StrPath,
    *,
    timeout: float = 600,
    memory: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Entry]:
    """Write each instance of a manifest with its plain CNF, and a model or an LRAT proof.

    ``output`` also gets an index, a description and a script that checks it all. Evidence that
    ``folder`` lacks is found, under the limits of `bench`. What ``output`` has already is kept, so
    a second call resumes the first. The result is the manifest of ``output``, in which an entry has
    no ``evidence`` if it is open or was cut off.
    """
    workers = Workers(checked_jobs(jobs), scheduler)
    setup = Setup(one_strategy("auto"), finite_limits(timeout, memory), workers)
    members = _members(Path(folder), Path(output))
    _start(Path(output), members)
    listed = {entry.path: entry for entry in read_manifest(output)}
    due = [member for member in members if not member.is_complete(listed[member.entry.path])]
    try:
        finished = _in_threads(_writings(due, setup), workers.jobs)
        for done, entry in enumerate(finished, len(members) - len(due) + 1):
            update_manifest(output, [entry])
            if progress:
                progress(f"{done:,} of {len(members):,} instances", done / len(members))
    finally:
        entries = read_manifest(output)
        write_front_matter(Path(output), members, entries)
    return entries


def _members(folder: Path, output: Path) -> list[Member]:
    """Return the instances of a folder's manifest, each with the name that it is published by."""
    entries = read_manifest(folder)
    if not entries:
        raise InputError(f"{folder} has no manifest with instances; `label` makes one")
    names = short_names(entry.path for entry in entries)
    members = []
    for entry in entries:
        problem = load(entry.path)
        if problem.digest != entry.digest:
            raise InputError(f"{entry.path} has changed since it was labelled; run `label` again")
        members.append(Member(entry, problem, output / names[entry.path]))
    files = [*FRONT_MATTER, MANIFEST]
    for member in members:
        if not member.entry.path.name.isprintable():
            raise InputError(
                f"{printable(str(member.entry.path))} has a name that is not printable"
            )
        files += [path.name for path in member.files]
    if len(set(files)) < len(files):
        repeated = next(name for name in files if files.count(name) > 1)
        raise InputError(f"two files of the set would be called {repeated}; rename an instance")
    return members


def _start(output: Path, members: list[Member]) -> None:
    """Copy the instances into a folder that is new, or is an earlier state of the same set."""
    with writing(output):
        output.mkdir(parents=True, exist_ok=True)
        is_new = not any(output.iterdir())
    if is_new:
        write_file(output / INDEX, "")  # By this file a later call knows the folder.
    if not (output / INDEX).is_file():
        raise InputError(f"{output} holds other files than a published set; name a new folder")
    published = {member.entry.path for member in members}
    for entry in read_manifest(output):
        if entry.path not in published:
            raise InputError(f"{output} is another set, with {entry.path.name}; name a new folder")
    with Folder(output) as copies:
        for member in members:
            copies.copy(replace(member.original, evidence=None))


def _writings(members: list[Member], setup: Setup) -> Iterator[_Writing]:
    """Yield the writing of each member's files, once its evidence is at hand or is given up."""
    lacking: dict[str, list[Member]] = {"tileable": [], "untileable": []}
    for member in members:
        if member.entry.status == "open":
            yield member.write
        elif _has_own_tiling(member):
            yield member.write_with_own_tiling
        else:
            lacking[member.entry.status].append(member)

    trials = [
        *setup.trials(map(_benchmark, lacking["untileable"]), Prove("lrat")),
        *setup.trials(map(_benchmark, lacking["tileable"]), Solve(certify=True)),
    ]
    if not trials:
        return
    by_name = {member.name: member for member in members}
    with closing(setup.workers.run(trials, admit=lambda _: True)) as finished_runs:
        for run, evidence in finished_runs:
            member = by_name[run["instance"]]
            if evidence and evidence.status != member.entry.status:
                raise WrongAnswer(
                    f"{member.original.path} is {evidence.status}, although its manifest says "
                    f"{member.entry.status}; `label --all` corrects that"
                )
            if not evidence and run["outcome"] not in CUT_OFF:
                note(printable(f"{member.name}: {run['detail']}"))
            yield partial(member.write, evidence)


def _has_own_tiling(member: Member) -> bool:
    """Say whether the labelled folder has a valid tiling for a member."""
    original = member.original
    if original.status != "tileable" or not original.has_evidence:
        return False
    if fault := fault_of(original, check_evidence):
        note(printable(f"the evidence for {original.path.name} is left aside: {fault}"))
    return not fault


def _benchmark(member: Member) -> Benchmark:
    return Benchmark(member.problem, member.name, member.entry.family)


def _in_threads(writings: Iterator[_Writing], jobs: int) -> Iterator[Entry]:
    """Do so many writings at a time. Most of their time goes on xz, which runs in parallel."""
    if jobs == 1:
        yield from (write() for write in writings)
        return
    with ThreadPoolExecutor(jobs) as pool:
        under_way: deque[Future[Entry]] = deque()
        for write in writings:
            under_way.append(pool.submit(write))
            while under_way and (len(under_way) > jobs or under_way[0].done()):
                yield under_way.popleft().result()
        yield from (future.result() for future in under_way)
