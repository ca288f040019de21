"""What `export` and `verify` do with a whole folder of instances."""

from collections.abc import Callable
from pathlib import Path

from tilesat.cover.named_cover import Problem
from tilesat.errors import Declined, InputError, printable
from tilesat.files import StrPath, write_file, writing
from tilesat.formats.load import load
from tilesat.generators.listing import instance_files, no_instances_in, short_names
from tilesat.generators.manifest import MANIFEST, Entry, read_manifest
from tilesat.guard import announce_output
from tilesat.model import Verdict
from tilesat.runtime.run import Progress

#: Checks an evidence file against a problem, and gives the verdict and the status that it claims.
Check = Callable[[Problem, Path], tuple[Verdict, str]]


def export_folder(
    folder: Path, output: StrPath | None, ending: str, text_of: Callable[[Path], str]
) -> str:
    """Write a file into ``output`` for each instance of a folder, and return their list."""
    if output is None:
        raise InputError(f"{folder} is a folder, so name a folder for the files with -o")
    names = short_names(instance_files(folder))
    if not names:
        raise no_instances_in(folder)
    targets = {source: Path(output, name + ending) for source, name in names.items()}
    for target in targets.values():
        announce_output(target)  # An instance that is read later must not be replaced now.
    with writing(output):
        Path(output).mkdir(parents=True, exist_ok=True)
    for source, target in targets.items():
        try:
            text = text_of(source)
        except Declined as refusal:
            raise Declined(f"{source}: {refusal.reason}") from None
        write_file(target, text, compress=True)
    return "".join(f"{printable(str(target))}\n" for target in targets.values())


def verify_folder(folder: Path, check: Check, progress: Progress | None) -> Verdict:
    """Check all the evidence that a folder's manifest names."""
    entries = read_manifest(folder)
    with_evidence = [entry for entry in entries if entry.evidence]
    if not with_evidence:
        lacking = "names no evidence" if entries else "is missing or empty"
        raise InputError(f"{folder / MANIFEST} {lacking}; `label --all` finds evidence")
    faults = []
    for done, entry in enumerate(with_evidence):
        if progress:
            progress(f"{done:,} of {len(with_evidence):,} instances", done / len(with_evidence))
        if fault := fault_of(entry, check):
            faults.append(printable(f"{entry.path.name}: {fault}"))
    if faults:
        summary = f"the evidence fails for {len(faults):,} of {len(with_evidence):,} instances"
        return Verdict(valid=False, reason="\n".join([summary, *faults]))
    reason = f"the evidence holds for {len(with_evidence):,} of the {len(entries):,} instances"
    n_open = sum(entry.status == "open" and not entry.evidence for entry in entries)
    n_unproved = len(entries) - len(with_evidence) - n_open
    if n_open:
        reason += f"; open: {n_open:,}"
    if n_unproved:
        reason += f"; with an answer but no evidence: {n_unproved:,}"
    return Verdict(valid=True, reason=reason)


def fault_of(entry: Entry, check: Check) -> str | None:
    """Return why an entry's evidence does not show what the entry says, or ``None``."""
    assert entry.evidence is not None
    try:
        problem = load(entry.path)
        if problem.digest != entry.digest:
            return "it is not the instance that the manifest lists"
        verdict, status = check(problem, entry.evidence)
    except InputError as error:
        return str(error)
    if not verdict:
        return verdict.reason
    if status != entry.status:
        return f"the manifest says {entry.status}, but the evidence shows: {verdict.reason}"
    return None
