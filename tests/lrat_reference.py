"""LRAT by its definition, in sets and dictionaries, and the outside checkers that are installed."""

import shutil
import subprocess
from collections import defaultdict

import tilesat

#: Checkers that take a CNF and a proof. The tests use those that are on the PATH.
OUTSIDE_CHECKERS = [name for name in ("cake_lpr", "lrat-check") if shutil.which(name)]


def clauses_in(dimacs):
    lines = (line for line in dimacs.splitlines() if line[0] not in "cp")
    return [[*map(int, line.split()[:-1])] for line in lines]


def steps_in(lines):
    """Return each step as a name, a clause and hints. The clause of a deletion is None."""
    steps = []
    for name, *rest in map(str.split, lines):
        if rest[0] == "d":
            steps.append((int(name), None, [*map(int, rest[1:-1])]))
        else:
            numbers = [*map(int, rest)]
            end = numbers.index(0)
            steps.append((int(name), numbers[:end], numbers[end + 1 : -1]))
    return steps


def line_of(step):
    name, clause, hints = step
    middle = ["d"] if clause is None else [*clause, 0]
    return " ".join(map(str, [name, *middle, *hints, 0]))


def _propagated(present, true, hints):
    """Return "conflict", "flaw" or "open". The hints' units are added to the set ``true``."""
    if any(-literal in true for literal in true):
        return "conflict"
    for hint in hints:
        if hint not in present:
            return "flaw"
        left = {literal for literal in present[hint] if -literal not in true}
        if len(left) != 1:
            return "flaw" if left else "conflict"
        true |= left
    return "open"


def _follows(present, holders, clause, hints):
    groups = [(None, [])]  # The hints for the clause itself, and then those for each partner.
    for hint in hints:
        if hint < 0:
            groups.append((-hint, []))
        else:
            groups[-1][1].append(hint)
    true = {-literal for literal in clause}
    outcome = _propagated(present, true, groups[0][1])
    if outcome != "open" or not clause:
        return outcome == "conflict"
    pivot = clause[0]
    for name, own_hints in groups[1:]:
        if name not in present:
            return False
        others = {-literal for literal in present[name] if literal != -pivot}
        if _propagated(present, true | others, own_hints) != "conflict":
            return False
    listed = [name for name, _ in groups[1:]]
    partners = {name for name in holders[-pivot] if name in present}
    return listed == sorted(set(listed)) and partners <= set(listed)


def refutes(clauses, steps):
    present = dict(enumerate(clauses, 1))
    holders = defaultdict(list)  # For each literal, the names of the clauses that have held it.
    for name, clause in present.items():
        for literal in clause:
            holders[literal].append(name)
    last_name = len(clauses)
    for name, clause, hints in steps:
        if clause is None:
            for hint in hints:
                present.pop(hint, None)
            continue
        if name <= last_name or not _follows(present, holders, clause, hints):
            return False
        if not clause:
            return True
        present[name] = clause
        for literal in clause:
            holders[literal].append(name)
        last_name = name
    return False


def outside_verdict(checker, formula, proof):
    said = subprocess.run([checker, formula, proof], capture_output=True, text=True, check=False)
    return bool({"s VERIFIED UNSAT", "c VERIFIED"} & set(said.stdout.splitlines()))


def assert_refutes(problem, lines, folder):
    """Every checker at hand takes the lines as a proof about the problem's exported CNF."""
    formula, proof = folder / "plain.cnf", folder / "plain.lrat"
    dimacs = tilesat.export(problem, path=formula)
    proof.write_text("".join(f"{line}\n" for line in lines))
    assert refutes(clauses_in(dimacs), steps_in(lines))
    assert (
        tilesat.verify(problem, proof).reason
        == "the lrat certificate shows that there is no tiling"
    )
    for checker in OUTSIDE_CHECKERS:
        assert outside_verdict(checker, formula, proof), checker
