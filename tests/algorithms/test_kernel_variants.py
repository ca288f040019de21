"""`tilesat compile` compiles every kernel, in every variant that any question needs."""

import importlib
import json
import pkgutil
import subprocess
import sys

import tilesat

#: The kernels, with the number of their variants, in a process that has done what the command does.
LIST_VARIANTS = """
import gc, json, numba
from tilesat.api import compiling
from tilesat.solvers import registry
from tilesat.solvers.contract import ask
import tilesat

def variants():
    kernels = (each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher)
    return {
        f"{each.py_func.__module__}.{each.__name__}": len(each.signatures)
        for each in kernels
        if each.py_func.__module__.startswith("tilesat")
    }

for group in compiling._GROUPS.values():
    group()
compiled = variants()
planted = tilesat.generate("planted", size=21, seed=4)
for solver, problem, question in [
    ("profile", tilesat.load("5x40", "I2,L3"), tilesat.Count()),
    ("profile", tilesat.load("4x5", "tetrominoes:0-2"), tilesat.Count(by="T4", weighted=True)),
    ("profile", tilesat.load("40x40", "I20"), tilesat.Solve()),
    ("profile", tilesat.load("6x7", "L3"), tilesat.Optimize("min-maximal")),
    ("thinned", planted, tilesat.Estimate(error=1)),
    ("bitboard", tilesat.load("3x20", "pentominoes:1"), tilesat.Count()),
    ("bitboard", tilesat.load("2x3x10", "pentominoes:1"), tilesat.Solve()),
    ("bitboard", tilesat.load("5x10", "Y5"), tilesat.Count()),
    ("dlx", tilesat.load("4x4", "I2:3-8,O4"), tilesat.Count()),
    ("beam", tilesat.load("6x10", "pentominoes:1"), tilesat.Solve()),
    ("belief", planted, tilesat.Solve()),
    ("determinant", tilesat.load("12x12", "I2"), tilesat.Count(mod=1000)),
    ("sat", tilesat.generate("mutilated", size=12, seed=1), compiling.Prove(format="lrat")),
]:
    compiling._ask(solver, problem, question)
fault_free = tilesat.load("6x8", "I2", rules=["fault-free"])
list(ask(registry.find("profile")(), fault_free, tilesat.Sample(2), tilesat.Run()))
print(json.dumps([compiled, variants()]))
"""


def kernels_in_the_source():
    for module in pkgutil.walk_packages(tilesat.__path__, "tilesat."):
        if module.name.split(".")[1] in ("algorithms", "checking", "generators"):
            for name, value in vars(importlib.import_module(module.name)).items():
                if hasattr(value, "py_func") and value.py_func.__module__ == module.name:
                    yield f"{module.name}.{name}"


def test_the_command_leaves_nothing_to_compile(tmp_path, monkeypatch):
    # Only an empty cache shows what numba compiles on the way to a kernel.
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    said = subprocess.check_output([sys.executable, "-c", LIST_VARIANTS], text=True)
    compiled, after_other_questions = json.loads(said)
    assert {name for name, n in compiled.items() if n} == set(kernels_in_the_source())
    assert after_other_questions == compiled
