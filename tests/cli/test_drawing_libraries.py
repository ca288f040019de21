"""The libraries that draw a tiling are loaded off the solver's clock, and only for a board."""

import re
import subprocess
import sys

A_DAY = 86_400
#: Runs a command. The clock jumps by a day when rich is imported, and that import is announced.
WITH_A_SLOW_IMPORT = f"""
import sys, time
from tilesat.cli import main

class Watcher:
    def find_spec(self, name, path, target=None):
        if name == "rich":
            print("rich is loaded")
            true_clock = time.perf_counter
            time.perf_counter = lambda: true_clock() + {A_DAY}

sys.meta_path.insert(0, Watcher())
main(sys.argv[1:])
"""


def printed_by(*words):
    return subprocess.check_output([sys.executable, "-c", WITH_A_SLOW_IMPORT, *words], text=True)


def test_loading_them_is_no_part_of_the_solvers_time():
    printed = printed_by("solve", "8x8", "--pieces", "I2")
    assert "rich is loaded" in printed
    [seconds] = re.findall(r"solver: \w+, ([\d.]+) s", printed)
    assert float(seconds) < A_DAY


def test_an_exact_cover_does_not_load_them(tmp_path):
    cover = tmp_path / "cover.dlx"
    cover.write_text("a b\na\nb\n")
    printed = printed_by("solve", str(cover))
    assert "solver:" in printed
    assert "rich is loaded" not in printed
