"""What a small call costs a script once it is warm, with and without a time limit."""

import argparse
import statistics
import timeit
from functools import partial

import tilesat

argparse.ArgumentParser(description=__doc__).parse_args()

for timeout in None, 60:
    call = partial(tilesat.solve, "6x6", "I3", solver="sat", timeout=timeout)
    call()
    seconds = statistics.median(timeit.repeat(call, "gc.enable()", number=1, repeat=200))
    print(f"timeout={timeout}: {1000 * seconds:.1f} ms")
