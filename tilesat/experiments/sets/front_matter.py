"""The files that describe a published set: its index, its description and its check script."""

import shlex
from collections import Counter
from contextlib import suppress
from pathlib import Path
from string import Template

from tilesat import __version__
from tilesat.errors import InputError
from tilesat.experiments.sets.members import Member
from tilesat.files import write_file, writing
from tilesat.generators.families import find
from tilesat.generators.family import Status
from tilesat.generators.manifest import Entry
from tilesat.tables import Table, Value

INDEX = "index.csv"
_DESCRIPTION = "README.md"
_CHECK = "check"
FRONT_MATTER = (INDEX, _DESCRIPTION, _CHECK)

_COLUMNS = (
    *("name", "family", "status", "variables", "clauses", "gbd_hash", "evidence"),
    *("cnf", "instance", "digest"),
)
#: The permissions to read a file. Shifted down by two bits, they are those to run it.
_READ_BITS = 0o444


def write_front_matter(output: Path, members: list[Member], entries: list[Entry]) -> None:
    """Describe the members as their ``entries`` in the set's own manifest have them."""
    by_path = {entry.path: entry for entry in entries}
    listed = [(member, by_path[member.entry.path]) for member in members]
    write_file(output / INDEX, Table(_COLUMNS, [_row(*pair) for pair in listed]).csv())
    write_file(output / _DESCRIPTION, _description(entries))

    claims = "".join(_claim(*pair) for pair in listed)
    write_file(output / _CHECK, _template("check.sh").replace("# CLAIMS\n", claims))
    with writing(output / _CHECK):
        mode = (output / _CHECK).stat().st_mode
        (output / _CHECK).chmod(mode | (mode & _READ_BITS) >> 2)


def _template(name: str) -> str:
    return Path(__file__).with_name(name).read_text()


def _row(member: Member, entry: Entry) -> list[Value]:
    evidence = entry.evidence.name if entry.evidence else ""
    files = [evidence, member.cnf_file.name, entry.path.name]
    return [member.name, entry.family, entry.status, *member.facts, *files, entry.digest]


def _claim(member: Member, entry: Entry) -> str:
    """Return the line of the check script for one member."""
    return shlex.join(["claim", entry.status, member.facts.gbd_hash, member.name]) + "\n"


def _description(entries: list[Entry]) -> str:
    tally = Counter((entry.family, entry.status) for entry in entries)
    statuses: tuple[Status, ...] = ("tileable", "untileable", "open")
    rows: list[list[Value]] = [
        [family or "(none)", _summary(family), *(tally[family, status] for status in statuses)]
        for family in sorted({entry.family for entry in entries})
    ]
    table = Table(["family", "what it is", "satisfiable", "unsatisfiable", "open"], rows, 2)
    facts = {"count": f"{len(entries):,}", "version": __version__, "families": table.markdown()}
    return Template(_template("description.md")).substitute(facts)


def _summary(family: str) -> str:
    """Return the line that describes a family, if it is one that is known."""
    with suppress(InputError):
        return find(family).summary
    return ""
