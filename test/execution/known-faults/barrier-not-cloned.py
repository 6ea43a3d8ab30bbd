# RUN: %python %s %run
"""Between barriers under uniform branches and loops, each statement runs exactly once."""

import numpy as np
from harness import INPUTS, assert_same, launch


def log(group: int) -> int:
    digits = "12"
    for outer in range(3):
        for inner in range(outer + 1):
            digits += "35" if (inner + group) % 2 == 0 else "4" if outer == 2 else "5"
    return int(digits)


for size in (3, 80):
    arguments = {"logs": np.zeros(4, np.uint64), "seen": np.zeros((4, size), np.uint64), "mode": 3}
    results = launch(INPUTS / "barriers.wsl", f"--entry sections --global {4 * size} --local {size}", arguments)
    assert_same(results["seen"], [[log(group)] for group in range(4)])
    assert_same(results["logs"], 1)
