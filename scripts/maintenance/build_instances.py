"""Rebuild instances/ byte for byte, or check the answers in its manifests.

python scripts/maintenance/build_instances.py [FOLDER]  write FOLDER/suite and FOLDER/classics
python scripts/maintenance/build_instances.py --verify  check the evidence, and redo the counts
python scripts/maintenance/build_instances.py --settle  find evidence for instances that lack it
"""

import argparse
import hashlib
import itertools
import json
import lzma
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import tilesat
from tilesat import Board, Instance, generate
from tilesat.generators import Entry, generate_with_tiling, write_manifest

INSTANCES = Path(__file__).parents[2] / "instances"
#: Family, parameters, and (size, seed) pairs.
GENERATED = [
    ("planted", {}, [(30, 1), (36, 1), (42, 1), (42, 2), (48, 1), (54, 1), (54, 2), (60, 1)]),
    ("planted", {}, [(72, 1), (78, 1), (120, 1)]),
    ("planted", {"bars": 4}, [(48, 1)]),
    ("planted", {"bars": (2, 3)}, [(72, 1)]),
    ("spaced", {}, [(24, 1), (30, 1), (30, 2), (36, 1), (36, 2), (42, 1), (48, 1), (60, 1)]),
    ("spaced", {}, [(66, 1), (78, 1), (90, 1)]),
    ("spaced", {"density": 0.024}, [(90, 1), (120, 1)]),
    ("spaced", {"density": 0.04}, [(24, 2), (36, 1), (42, 1), (54, 1)]),
    ("perturbed", {}, [(30, 1), (30, 2), (42, 1), (42, 2), (42, 3), (54, 1), (54, 2), (72, 1)]),
    ("mutilated", {}, [(12, 0), (15, 0), (18, 0), (21, 0), (24, 0), (48, 0)]),
    ("twisted", {}, [(15, 1), (18, 1), (21, 1), (24, 1), (48, 1)]),
    ("twisted", {"density": 0.03}, [(36, 1), (60, 1)]),
    ("twisted", {"bars": 4}, [(36, 1)]),
    ("pierced", {}, [(21, 1), (33, 1), (48, 1)]),
    ("sheared", {}, [(48, 1), (72, 1), (99, 1), (99, 2)]),
    ("uniform", {}, [(21, 1), (30, 1), (48, 1)]),
    ("hole-free", {}, [(60, 1), (150, 1), (300, 1)]),
]

#: These have a proof that has been checked, but that is several times the size of the whole suite.
REFUTED_WITHOUT_EVIDENCE = {"spaced-90-1"}

#: Name, board, pieces, the number of tilings, and where that comes from.
PUZZLES = [
    ("dominoes-8x8", "8x8", "I2", 12988816, "OEIS A004003"),
    ("dominoes-torus-8x8", Board((8, 8), wrap=[0, 1]), "I2", 311853312, "OEIS A335586"),
    ("mutilated-chessboard", generate("chessboard", 8).board, "I2", 0, "a colouring"),
    ("straight-trominoes-9x9", "9x9", "I3", 37160, "OEIS A251073"),
    ("straight-trominoes-8x8", Board((8, 8), [(2, 2)]), "I3", 356, "a count by backtracking"),
    ("straight-tetrominoes-10x10", "10x10", "I4", 0, "a colouring"),
    ("t-tetrominoes-10x10", "10x10", "T4", 0, "OEIS A256535"),
    ("tetrominoes-4x5", "4x5", "tetrominoes:1", 0, "a colouring"),
    ("pentominoes-3x20", "3x20", "pentominoes:1", 8, "2 published solutions, 4 symmetries"),
    ("pentominoes-4x15", "4x15", "pentominoes:1", 1472, "368 published solutions, 4 symmetries"),
    ("pentominoes-5x12", "5x12", "pentominoes:1", 4040, "1010 published solutions, 4 symmetries"),
    ("pentominoes-6x10", "6x10", "pentominoes:1", 9356, "2339 published solutions, 4 symmetries"),
    ("pentominoes-2x3x10", "2x3x10", "pentominoes:1", 96, "12 published solutions, 8 symmetries"),
    (
        "pentominoes-scott",
        Board((8, 8), [(3, 3), (3, 4), (4, 3), (4, 4)]),
        "pentominoes:1",
        520,
        "65 published solutions, 8 symmetries",
    ),
    ("soma-cube", "3x3x3", "soma:1", 11520, "240 published solutions, 48 symmetries"),
]

Clauses = list[list[int]]


class Known(NamedTuple):
    """An instance and its answer."""

    instance: Instance
    status: str
    known_by: str
    count: int | None = None


def counted(instance: Instance, name: str, count: int, known_by: str) -> Known:
    """Return an instance whose number of tilings is known."""
    status = "tileable" if count else "untileable"
    meta = dict(instance.meta)
    if meta:  # A classic puzzle has none, and its answer is in the manifest alone.
        meta.update(status=status, known_by=known_by)
    return Known(replace(instance, name=name, meta=meta), status, known_by, count)


def classics() -> Iterator[Known]:
    """Yield the classic puzzles."""
    for name, board, pieces, count, source in PUZZLES:
        yield counted(tilesat.load(board, pieces), name, count, source)
    rows = [[abs(r - 7.5) + abs(c - 7.5) <= 8 for c in range(16)] for r in range(16)]
    diamond = tilesat.load(Board.from_grid(rows), "I2")
    yield counted(diamond, "aztec-diamond-8", 2**36, "2^(n(n+1)/2), OEIS A006125")


def evidence(instance: Instance) -> Path:
    """Return where an instance's tiling or certificate is kept, if it has one."""
    return INSTANCES / "suite" / f"{instance.name}.evidence.json.xz"


def with_answer(instance: Instance) -> Known:
    """Return a generated instance, with its answer from its construction or else its evidence."""
    if "status" in instance.meta:
        return Known(instance, instance.meta["status"], instance.meta["known_by"])
    if instance.name in REFUTED_WITHOUT_EVIDENCE:
        return Known(instance, "untileable", "a checked certificate that is too large to keep")
    path = evidence(instance)
    if not path.exists():
        return Known(instance, "open", "")
    status = json.loads(lzma.decompress(path.read_bytes()))["status"]
    kind = "tiling" if status == "tileable" else "certificate"
    return Known(instance, status, f"a checked {kind}")


def suite() -> Iterator[Known]:
    """Yield the graded suite."""
    for family, parameters, members in GENERATED:
        for size, seed in members:
            yield with_answer(generate(family, size, seed, **parameters))
    for pigeons, holes in (4, 4), (5, 4), (8, 7):
        region = tilesat.reduce(pigeonhole(pigeons, holes), exactly_one=True)
        name = f"reduction-pigeons-{pigeons}-{holes}"
        yield counted(region, name, math.perm(holes, pigeons), "the pigeonhole principle")
    yield counted(tilesat.reduce(tseitin(12)), "reduction-tseitin-12", 0, "a parity argument")
    clauses = random_3sat(10, 42)
    region = tilesat.reduce(clauses, 10)
    yield counted(region, "reduction-3sat-10", models(clauses, 10), "the formula's truth table")


def pigeonhole(pigeons: int, holes: int) -> Clauses:
    """Return exactly-one clauses that pair off pigeons and holes."""
    seats = [[1 + p * holes + h for h in range(holes)] for p in range(pigeons)]
    return [*seats, *map(list, zip(*seats, strict=True))]


def tseitin(vertices: int) -> Clauses:
    """Ask for edges of a Moebius ladder that leave one vertex alone with odd degree."""
    clauses = []
    for v in range(vertices):
        edges = [1 + v, 1 + (v + 1) % vertices, 1 + vertices + v % (vertices // 2)]
        wanted_parity = 1 if v == 0 else 0
        for signs in itertools.product((1, -1), repeat=3):
            # The clause forbids the choice of just those edges that it negates.
            if signs.count(-1) % 2 != wanted_parity:
                clauses.append([sign * edge for sign, edge in zip(signs, edges, strict=True)])
    return clauses


def random_3sat(n: int, m: int) -> Clauses:
    """Return the ``m`` clauses of three variables that have the least hashes."""
    literals = [sign * variable for variable in range(1, n + 1) for sign in (1, -1)]
    triples = itertools.combinations(literals, 3)
    every = [list(triple) for triple in triples if len(set(map(abs, triple))) == 3]
    return sorted(every, key=lambda clause: hashlib.sha256(str(clause).encode()).digest())[:m]


def models(clauses: Clauses, n: int) -> int:
    """Count the models by trying every assignment."""
    count = 0
    for true_literals in itertools.product(*((v, -v) for v in range(1, n + 1))):
        if all(set(clause).intersection(true_literals) for clause in clauses):
            count += 1
    return count


def write(folder: Path, collection: Iterator[Known]) -> None:
    """Write a collection's files and its manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    entries = []
    for instance, status, known_by, count in collection:
        path = folder / f"{instance.name}.json"
        tilesat.save(instance, path)
        kept = None
        if evidence(instance).exists():
            kept = evidence(instance)
            (folder / kept.name).write_bytes(kept.read_bytes())
        family = instance.meta.get("family", "classic")
        entries.append(Entry(path, instance.digest, family, status, known_by, count, kept))
    write_manifest(folder, entries)
    print(f"{len(entries)} instances in {folder}")


def verify(timeout: float) -> bool:
    """Check the suite's evidence, and redo every classic count. Return whether all is well."""
    verdict = tilesat.verify(INSTANCES / "suite")
    print(verdict.reason, flush=True)
    checks = [verdict.valid]
    for instance, _, _, count in classics():
        result = tilesat.count(instance, timeout=timeout)
        found = result.count if isinstance(result, tilesat.Counted) else "no answer"
        print(instance.name, "ok" if found == count else f"expected {count}, got {found}")
        checks.append(found == count)
    return all(checks)


def find_evidence(instance: Instance, solver: str, timeout: float) -> tilesat.Result:
    """Return a result that `verify` takes, and that is small enough to keep in the repository."""
    meta = instance.meta
    if meta.get("known_by") == "a planted tiling":
        arguments = meta["family"], meta["size"], meta["seed"]
        _, tiling = generate_with_tiling(*arguments, **meta["parameters"])
        return tilesat.Tileable(tiling)
    result = tilesat.solve(instance, solver=solver, certify=True, timeout=timeout)
    if not isinstance(result, tilesat.Untileable):
        return result
    if result.certificate["kind"] == "lrat":
        # The search alone is far smaller, and `verify` derives the rest from it.
        return tilesat.prove(instance, solver="height", timeout=timeout)
    if result.certificate["kind"] == "drat":
        # An LRAT proof has only the lemmas that are needed. Keep those, without names and hints.
        steps = tilesat.prove(instance, format="lrat", solver="sat").certificate["proof"]
        lemmas = [step[step.index(" ") + 1 : step.index(" 0 ") + 2] for step in steps]
        return replace(result, certificate={**result.certificate, "proof": lemmas})
    return result


def settle(solver: str, timeout: float) -> None:
    """Keep evidence for each instance that lacks it, if ``solver`` finds some."""
    for instance, *_ in suite():
        if evidence(instance).exists() or instance.name in REFUTED_WITHOUT_EVIDENCE:
            continue
        result = find_evidence(instance, solver, timeout)
        print(instance.name, result.status, flush=True)
        if result.status != "unknown":
            evidence(instance).write_bytes(lzma.compress(json.dumps(result.to_json()).encode()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path, default=INSTANCES)
    parser.add_argument("--verify", action="store_true")
    parser.add_argument("--settle", nargs="?", const="auto", metavar="SOLVER")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each run")
    args = parser.parse_args()
    if args.verify:
        raise SystemExit(0 if verify(args.timeout) else 1)
    if args.settle:
        settle(args.settle, args.timeout)
    write(args.folder / "suite", suite())
    write(args.folder / "classics", classics())


if __name__ == "__main__":
    main()
