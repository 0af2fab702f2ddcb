"""Timing whole commands."""

import statistics
import subprocess
import sys
import time


def seconds(*arguments, repeats=3):
    """The median wall time of `steadyhand ARGUMENTS`."""
    samples = []
    for _ in range(repeats):
        began = time.perf_counter()
        command = [sys.executable, "-m", "steadyhand", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
        samples.append(time.perf_counter() - began)
    return statistics.median(samples)
