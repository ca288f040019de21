"""Time the largest input of each practice problem, through the command, start-up included.

    python scripts/benchmarks/practice_problems.py [--only TEXT] [--timeout SECONDS]

Each command runs twice and the second run is timed, so that compilation is left out. The table goes
to standard output, and the raw figures are appended to results/practice-problems.jsonl.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TILESAT = [sys.executable, "-c", "from tilesat.cli import main; main()"]
BTCODE_J = [sys.executable, str(Path(__file__).resolve().with_name("btcode_j.py"))]
LOG = Path("results/practice-problems.jsonl")

PARQUET = "solve 100x100 --pieces 1x2:0-{}/fixed,2x1:0-{}/fixed,2x2:0-{}/fixed"
PROBLEMS = {
    "UVA 10359": "count 2x250 --pieces I2,2x2",
    "UVA 10918": "count 3x30 --pieces I2",
    "SPOJ GNY07H": "count 4x21 --pieces I2",
    "SPOJ M5TILE": "count 5x40 --pieces I2",
    "SPOJ MNTILE": "count 10x12 --pieces I2",
    "SPOJ DOJ1": "count doj1.json --mod 1000000000",
    "SPOJ DOJ2": "count doj2.json --mod 1000000007",
    "SPOJ BTCODE_J": "1000000000 1000",
    "HDU 4285, K = 12": "paths 12x12 --kind loops --loops 12 --no-nesting --mod 1000000007",
    "HDU 4285, K = 36": "paths 12x12 --kind loops --loops 36 --no-nesting --mod 1000000007",
    "LiveArchive 4608": "count 10x500 --pieces 2x2,L3 --mod 1000000",
    "Timus 1519": "paths 12x12 --kind cycle",
    "Codeforces 26C": PARQUET.format(10_000, 10_000, 10_000),
    "Codeforces 26C, just enough": PARQUET.format(2000, 2000, 500),
    "Codeforces 26C, odd numbers": PARQUET.format(1999, 2001, 500),
}
#: The sizes of the boards that are given as files. Each lacks one cell.
STRIPS = {"doj1.json": [3, 999_999_999], "doj2.json": [5, 19_999]}


def measure(problem: str, folder: str, timeout: float) -> dict[str, object]:
    """Run a problem's command in a folder, and return its answer and time."""
    words = shlex.split(PROBLEMS[problem])
    scripted = problem.endswith("BTCODE_J")
    limit = ["--json", "--timeout", str(timeout)]
    command = [*BTCODE_J, *words] if scripted else [*TILESAT, *words, *limit]
    for _ in range(2):
        began = time.perf_counter()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - began
        if done.returncode:
            break
    if not done.stdout:
        result = {"status": done.stderr.strip()}
    elif scripted:
        result = {"count": done.stdout.strip()}
    else:
        result = json.loads(done.stdout)
    return {
        "problem": problem,
        "answer": result.get("count") or result["status"],
        "solver": result.get("solver", "strip" if scripted else ""),
        "seconds": round(seconds, 2),
        "exit": done.returncode,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default="", help="run the problems whose name has this text")
    parser.add_argument("--timeout", type=float, default=30, help="seconds for each run")
    arguments = parser.parse_args()
    LOG.parent.mkdir(exist_ok=True)
    failed = False
    print("| problem | answer | solver | seconds |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder, LOG.open("a") as log:
        for name, size in STRIPS.items():
            board = {"size": size, "holes": [[0, 2]]}
            instance = {"format": 1, "board": board, "pieces": [{"name": "I2"}]}
            Path(folder, name).write_text(json.dumps(instance))
        for problem in PROBLEMS:
            if arguments.only.lower() not in problem.lower():
                continue
            row = measure(problem, folder, arguments.timeout)
            print(json.dumps({"format": 1, **row}), file=log, flush=True)
            answer = str(row["answer"])
            if answer.isdecimal() and len(answer) > 24:
                answer = f"{len(answer)} digits"
            print(f"| {problem} | {answer} | {row['solver']} | {row['seconds']} |", flush=True)
            if row["exit"] != 0:
                failed = True
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
