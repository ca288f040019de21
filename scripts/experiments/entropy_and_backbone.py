"""Plot the entropy and the backbone of tileable `spaced` regions across the phase transition."""

import math
from typing import NamedTuple

import numpy as np
from comparing import pictures, read_options, show_rows
from matplotlib.figure import Figure

import tilesat

SIDE = 27
DENSITIES = [0.005, 0.01, 0.02, 0.025, 0.03, 0.035, 0.04, 0.045, 0.05]
#: So many regions of each density are solved, and up to so many tileable ones are studied.
TRIED = 60
STUDIED = 8


class Point(NamedTuple):
    """The regions of one density: the share that are tileable, and figures for some of those."""

    density: float
    tileable: float
    entropies: list[float]
    backbones: list[float]


def entropy(instance: tilesat.Instance, **limits: float) -> float:
    """Return the natural logarithm of the count, for each cell."""
    match tilesat.estimate(instance, error=1, seed=1, **limits):
        case tilesat.Counted(count):
            return math.log(count) / instance.board.area
        case tilesat.Estimated(log10):
            return log10 * math.log(10) / instance.board.area
    raise SystemExit(f"{instance.name} has no estimate; raise --timeout")


def point(density: float, first_seed: int, **limits: float) -> Point:
    seeds = range(first_seed, first_seed + TRIED)
    regions = [tilesat.generate("spaced", SIDE, seed, density=density) for seed in seeds]
    tileable = [region for region in regions if tilesat.solve(region).status == "tileable"]
    entropies = [entropy(region, **limits) for region in tileable[:STUDIED]]
    backbones = [tilesat.backbone(region).share for region in tileable[:STUDIED]]
    return Point(density, len(tileable) / TRIED, entropies, backbones)


def plot(points: list[Point]) -> Figure:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    left, middle, right = figure.subplots(1, 3, sharex=True)
    left.plot([each.density for each in points], [each.tileable for each in points], "o-")
    left.set_ylabel(f"share tileable, of {TRIED}")
    studied = [each for each in points if each.entropies]
    for axes, field, label in [
        (middle, "entropies", "ln(tilings) / cells"),
        (right, "backbones", "share of placements in the backbone"),
    ]:
        for each in studied:
            values = getattr(each, field)
            axes.plot([each.density] * len(values), values, ".", color="C0", alpha=0.4)
        medians = [np.median(getattr(each, field)) for each in studied]
        axes.plot([each.density for each in studied], medians, color="C1", label="median")
        axes.set_ylabel(label)
        axes.legend(frameon=False)
    for axes in left, middle, right:
        axes.set(xlabel="share of holes", ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    return figure


options = read_options(__doc__, timeout=120, seed=23_000)
limits = {"timeout": options.timeout, "jobs": options.jobs}
points = [point(density, options.seed, **limits) for density in DENSITIES]
pictures(options).mkdir(parents=True, exist_ok=True)
plot(points).savefig(pictures(options) / "entropy_and_backbone.png", dpi=110)
rows = [
    [density, f"{tileable:.2f}", f"{np.median(entropies):.3f}", f"{np.median(backbones):.2f}"]
    for density, tileable, entropies, backbones in points
    if entropies
]
show_rows(["density", "tileable", "median entropy", "median backbone"], rows)
