"""Time LRAT proofs for untileable `spaced` regions, and have outside checkers check them.

python scripts/benchmarks/measure_proofs.py cake_lpr lrat-check
"""

import argparse
import itertools
import lzma
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import tilesat
from tilesat.api.proofs import write_proof
from tilesat.tables import Table

SIDES = (42, 45, 48, 51, 54, 57, 60)


def refutations(first_seed: int, timeout: float) -> Iterator[tilesat.Untileable]:
    """Yield the refuted ones among the regions of each side and seed in turn."""
    for seed in itertools.count(first_seed):
        for side in SIDES:
            instance = tilesat.generate("spaced", side, seed)
            result = tilesat.solve(instance, timeout=timeout)
            if isinstance(result, tilesat.Untileable):
                yield result
            elif isinstance(result, tilesat.Unknown):
                print(f"{instance.name} is not settled, and is left out", flush=True)


def checking_time(checker: str, formula: Path, proof: Path) -> float:
    """Return the seconds that a checker takes, and stop if it does not accept the proof."""
    began = time.perf_counter()
    said = subprocess.run([checker, formula, proof], capture_output=True, text=True, check=False)
    if not {"s VERIFIED UNSAT", "c VERIFIED"} & set(said.stdout.splitlines()):
        raise SystemExit(f"{checker} does not accept the proof: {said.stdout}{said.stderr}")
    return time.perf_counter() - began


def measured(refutation: tilesat.Untileable, folder: Path, checkers: list[str]) -> list[float]:
    """Return the figures for one region. The proof's time includes the search, which is redone."""
    formula, proof = folder / "region.cnf", folder / "region.lrat"
    tilesat.export(refutation.instance, path=formula)
    began = time.perf_counter()
    write_proof(refutation, proof, {})
    written = time.perf_counter()
    text = proof.read_bytes()
    packed = lzma.compress(text)
    packing = time.perf_counter() - written
    checks = [checking_time(checker, formula, proof) for checker in checkers]
    return [
        refutation.seconds,
        written - began,
        len(text) / 1e6,
        packing,
        len(packed) / 1e6,
        *checks,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkers", nargs="+", help="programs that take a CNF and an LRAT file")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=22_000)
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each refutation")
    args = parser.parse_args()
    [reference] = [entry for entry in tilesat.generators.suite() if entry.name == "spaced-42-1"]
    rows = []
    with TemporaryDirectory() as scratch:
        first = tilesat.solve(
            reference, proof=Path(scratch, "first.lrat")
        )  # This loads the kernels.
        found = itertools.islice(refutations(args.seed, args.timeout), args.count)
        for refutation in itertools.chain([first], found):
            figures = measured(refutation, Path(scratch), args.checkers)
            rows.append([refutation.instance.name, *figures])
    header = ["region", "refutation s", "proof s", "MB", "xz s", "xz MB", *args.checkers]
    print(Table(header, rows).markdown())


if __name__ == "__main__":
    main()
