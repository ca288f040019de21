"""Find the evidence for instances in a manifest: a checked tiling, or a checked certificate."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import cast

from tilesat.cover.named_cover import Problem
from tilesat.errors import note, printable
from tilesat.experiments.running.backlog import Backlog, RunCounter
from tilesat.experiments.running.gathering import Benchmark
from tilesat.experiments.running.log import open_log
from tilesat.experiments.running.records import CUT_OFF, Record, runs_that_count
from tilesat.experiments.running.setting_up import Setup
from tilesat.experiments.running.trials import Trial
from tilesat.formats.answers import save_evidence
from tilesat.generators.family import Status
from tilesat.generators.manifest import EVIDENCE, Entry, read_manifest, update_manifest
from tilesat.model import Result, Solve
from tilesat.runtime.run import Progress

#: The log in the set's folder. It lets a later call skip what would be cut off again.
_LOG = "label.jsonl"


def find_evidence(
    folder: Path, wanted: Iterable[tuple[Entry, Problem]], setup: Setup, progress: Progress | None
) -> None:
    """Look for the evidence of some entries, and add each find to the manifest at once."""
    # Files that hold the same problem share one run.
    benchmarks: dict[str, Benchmark] = {}
    entries_by_digest: dict[str, list[Entry]] = defaultdict(list)
    for entry, problem in wanted:
        benchmarks.setdefault(entry.digest, Benchmark(problem, entry.path.name, entry.family))
        entries_by_digest[entry.digest].append(entry)
    trials = setup.trials(benchmarks.values(), Solve(certify=True))
    if not trials:
        return

    files = _evidence_files(read_manifest(folder))
    with open_log(folder / _LOG) as log:
        due = _worth_trying(trials, log.earlier)
        counter = RunCounter(progress, total=len(trials), due=len(due))
        with closing(Backlog(due, log).work_off(setup.workers)) as finished_runs:
            for run, evidence in finished_runs:
                if evidence:
                    entries = entries_by_digest[run["digest"]]
                    saved = [_save(evidence, entry, files[entry.path]) for entry in entries]
                    update_manifest(folder, saved)
                elif run["outcome"] not in ("answer", *CUT_OFF):
                    note(printable(f"{run['instance']}: {run['detail']}"))
                counter.add(run)


def _worth_trying(trials: list[Trial], earlier: list[Record]) -> list[Trial]:
    """Leave out the trials that were cut off under limits as high as theirs.

    An earlier answer does not count, since a log holds no evidence.
    """
    cut_off = runs_that_count([run for run in earlier if run["outcome"] in CUT_OFF], cold=False)
    return [trial for trial in trials if trial.is_due(cut_off.get(trial.key))]


def _evidence_files(entries: list[Entry]) -> dict[Path, Path]:
    """Return a file for the evidence of each instance, by the instance's own file.

    No two instances get the same file, not even a.txt and a.txt.json, whose first choices are the
    same. A file that the manifest already names is reserved for the first entry that names it.
    """
    # For each evidence file, the instance file that it belongs to.
    owners: dict[Path, Path] = {}
    for entry in entries:
        if entry.evidence:
            owners.setdefault(entry.evidence, entry.path)
    files = {}
    for entry in entries:
        for candidate in _possible_evidence_files(entry.path):
            owner = owners.setdefault(candidate, entry.path)
            if owner == entry.path:
                files[entry.path] = candidate
                break
    return files


def _possible_evidence_files(instance_file: Path) -> Iterator[Path]:
    """Yield ever more files that could hold an instance's evidence, the plainest name first."""
    name = instance_file.name
    yield instance_file.with_name(name.removesuffix(".json") + EVIDENCE)
    yield instance_file.with_name(name + EVIDENCE)
    for number in itertools.count(2):
        yield instance_file.with_name(f"{name}.{number}{EVIDENCE}")


def _save(evidence: Result, entry: Entry, path: Path) -> Entry:
    """Write an entry's evidence to ``path``, and return the entry that names it."""
    if entry.status not in ("open", evidence.status):
        note(f"{entry.path.name} is {evidence.status}, although its manifest said {entry.status}")
        entry = replace(entry, count=None)  # The listed count falls with the listed answer.
    save_evidence(evidence, path)
    kind = "tiling" if evidence.status == "tileable" else "certificate"
    status = cast(Status, evidence.status)
    return replace(entry, status=status, known_by=f"a checked {kind}", evidence=path)
