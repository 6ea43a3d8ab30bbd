# RUN: %python %s %run
"""A matrix product gives the same sums for one row, which has code of its own on a GPU, as for more."""

import numpy as np
from harness import EXAMPLES, assert_same, launch

DEPTH, COLUMNS = 37, 77
random = np.random.default_rng(0)
weight, bias = random.random((DEPTH, COLUMNS), np.float32), random.random(COLUMNS, np.float32)
for rows in 1, 2:
    source = random.random((rows, DEPTH), np.float32)
    expected = sum(source[:, k, None] * weight[k] for k in range(DEPTH)) + bias
    arguments = {"to": np.zeros_like(expected), "from": source, "weight": weight, "bias": bias, "depth": DEPTH}
    found = launch(EXAMPLES / "gpt2/gpt2.wsl", f"--entry linear --global {COLUMNS},{rows}", arguments)
    assert_same(found["to"], expected)
