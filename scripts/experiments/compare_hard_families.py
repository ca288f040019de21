"""Does `sheared`, which is built to be hard, outlast a minute of tilesat's best, and of Kissat?"""

from comparing import experiment, read_options, show_by_family

import tilesat

options = read_options(__doc__, timeout=60, seed=8000)
instances = [tilesat.generate("sheared", 99, options.seed + n) for n in range(5)]
report = experiment("hard-families", instances, ["auto", "sat:kissat404"], options)
show_by_family(report)
print(report.markdown("instances"))
