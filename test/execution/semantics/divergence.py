# RUN: %python %s %run
"""Neighbouring work-items that branch, break, continue and return at different times."""

import numpy as np
from harness import INPUTS, assert_same, launch


def result(i: int) -> int:
    n, steps = i + 1, 0
    while n != 1 and steps < 60:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    end = next((k for k in range(9) if i >> k & 3 == 3), 9)
    total = sum(j * k for k in range(end) if (i + k) % 3 for j in range(i % 4, k, 2))
    return 5 if i % 7 == 3 else (total + (steps if n == 1 else 1000)) * 16 + end


out = launch(INPUTS / "divergence.wsl", "", {"out": np.full(301, 5, np.uint32)})["out"]
assert_same(out, [result(i) for i in range(301)])
