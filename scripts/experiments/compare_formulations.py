"""Which formulation suits CaDiCaL on hard bar regions, and what do dominance clauses add?"""

from comparing import experiment, read_options, show, show_by_family

import tilesat

SOLVERS = ["sat:formulation={cover,edges,height}", "sat:formulation={cover,height},dominance=on"]

options = read_options(__doc__, timeout=5)
instances = [
    *(tilesat.generate("spaced", 36, seed) for seed in range(3000, 3006)),
    *(tilesat.generate("planted", 42, seed) for seed in range(3000, 3003)),
    *(tilesat.generate("twisted", 21, seed) for seed in range(3000, 3003)),
]
report = experiment("formulations", instances, SOLVERS, options)
show(report, "ranking")
show_by_family(report)
