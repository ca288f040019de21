"""Plot the share of tileable `spaced` instances, and the time to solve them, against density."""

from comparing import experiment, pictures, read_options

import tilesat

DENSITIES = [0.01, 0.02, 0.025, 0.03, 0.035, 0.04, 0.045, 0.05, 0.06, 0.07]

options = read_options(__doc__, timeout=5)
instances = [
    tilesat.generate("spaced", size, seed, density=density)
    for size in (24, 30)
    for density in DENSITIES
    for seed in range(1, 21)
]
report = experiment("phase_transition", instances, "sat:cadical195", options)
report.save(pictures(options) / "phase_transition.png", plot="phase", xlabel="share of holes")
