"""Write a SAT Competition submission: 20 CNFs, and a description with MiniSat's time on each.

The competition wants at least 10 that MiniSat does not solve in a minute. If the measurement does
not show that, the exit status is 1.
"""

import argparse
from pathlib import Path
from string import Template

import tilesat
from tilesat.experiments import Record

MEMBERS = {
    "planted": [(42, 1), (66, 1), (72, 1), (72, 2), (78, 1)],
    "spaced": [(30, 1), (30, 2), (42, 1)],
    "perturbed": [(30, 1), (42, 1), (54, 1)],
    "mutilated": [(18, 0), (24, 0), (27, 0)],
    "twisted": [(18, 1), (21, 1), (24, 1), (24, 2), (24, 3), (27, 1)],
}
ANSWERS = {"tileable": "SAT", "untileable": "UNSAT", "unknown": "?"}

DESCRIPTION = Template(r"""\documentclass[conference]{IEEEtran}
\title{Tiling Regions with Holes by Bars}
\author{The tilesat authors}
\begin{document}
\maketitle

\section{Problem and encoding}
Can a set of grid cells be tiled by horizontal and vertical bars of three cells? For regions with
holes this is NP-complete. There is one variable for each placement of a bar, one clause for each
cell to say that it is covered, and one binary clause for each pair of overlapping placements.
Models and tilings correspond one to one. Comments in each file map variables to placements.

\section{Families}
Each region is part of a square. The file \texttt{F-N-S.cnf.xz} is made by
\begin{verbatim}
tilesat generate F --size N --seed S |
  tilesat export - --projection none
\end{verbatim}
\emph{Planted} regions are the cells under a well-shuffled packing, and so are satisfiable.
\emph{Perturbed} regions have two of those holes moved to cells of the same colours.
\emph{Spaced} regions have isolated holes that balance both diagonal three-colourings, at a density
near the threshold of tileability. \emph{Mutilated} squares lack three cells of one colour, so their
linear relaxation is infeasible. \emph{Twisted} squares have three notches that balance every
colouring. Their linear relaxation is feasible, but their boundary word in the free product of two
cyclic groups of order three is not the identity, so they are unsatisfiable.

\section{Instances}
On one core ($processor), $hard of the $total formulas take MiniSat over a minute.
Answers come from the construction or from that run.

\begin{center}
\begin{tabular}{lrrlr}
instance & variables & clauses & answer & MiniSat (s) \\ \hline
$rows
\end{tabular}
\end{center}
\end{document}
""")


def row(instance: tilesat.Instance, cnf: str, run: Record) -> str:
    """Return an instance's line of the table."""
    header = next(line for line in cnf.splitlines() if line.startswith("p cnf"))
    answer = ANSWERS[instance.meta.get("status", run["status"])]
    time = f"{run['seconds']:.1f}" if run["outcome"] == "answer" else f"over {run['timeout']:g}"
    return " & ".join([instance.name, *header.split()[2:], answer, time]) + r" \\"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default="results/sat_competition")
    parser.add_argument("--solver", default="dimacs:minisat", help="or PySAT's sat:minisat22")
    parser.add_argument("--timeout", type=float, default=61)
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    instances = [
        tilesat.generate(family, *member) for family in MEMBERS for member in MEMBERS[family]
    ]
    log = args.folder / "minisat.jsonl"
    runs = tilesat.bench(instances, args.solver, timeout=args.timeout, jobs=args.jobs, output=log)
    rows = []
    for instance, run in zip(instances, runs, strict=True):
        if run["outcome"] not in ("answer", "timeout"):
            raise SystemExit(f"{instance.name}: {run['outcome']}, {run['detail']}")
        path = args.folder / f"{instance.name}.cnf.xz"
        rows.append(row(instance, tilesat.export(instance, path=path, projection="none"), run))
    hard = sum(run["seconds"] - (run["encode_seconds"] or 0) > 60 for run in runs)
    facts = {"hard": hard, "total": len(runs), "processor": runs[0]["machine"]["cpu"]}
    description = DESCRIPTION.substitute(facts, rows="\n".join(rows))
    (args.folder / "description.tex").write_text(description)
    print(*rows, f"{hard} of {len(runs)} take MiniSat over a minute; see {args.folder}", sep="\n")
    raise SystemExit(0 if hard >= 10 else 1)


if __name__ == "__main__":
    main()
