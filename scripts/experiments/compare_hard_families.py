"""Do the families that are built to be hard outlast a minute of tilesat's best, and of Kissat?"""

from comparing import experiment, read_options, show_by_family

import tilesat

#: The size and the number of seeds.
FAMILIES = {"sheared": (99, 5), "pierced": (60, 2)}

options = read_options(__doc__, timeout=60, seed=8000)
instances = [
    tilesat.generate(family, size, options.seed + n)
    for family, (size, seeds) in FAMILIES.items()
    for n in range(seeds)
]
report = experiment("hard-families", instances, ["auto", "sat:kissat404"], options)
show_by_family(report)
print(report.markdown("instances"))
