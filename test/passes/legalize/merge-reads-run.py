# RUN: %python %s %run
# VARIANTS: interp, gpu
"""Runs that start at each place in a word, from the first element of a buffer to its last."""

from pathlib import Path

import numpy as np
from harness import assert_same, gpu_command, launch

SOURCE, COUNT = Path(__file__).with_name("merge-reads.wsl"), 37
random = np.random.default_rng(0)


def run(entry, a, step, expected):
    arguments = {"a": a, "out": np.zeros_like(expected), "step": step}
    assert_same(
        launch(SOURCE, f"--entry {entry} --global {COUNT} --widen 1", arguments, gpu_command())["out"], expected
    )


for step, count in (1, 0), (3, 0), (5, 1), (5, 2), (8, 3):
    starts = step * np.arange(COUNT)
    a = random.integers(-128, 128, starts[-1] + 9 + count, np.int8)
    run("bytes", a, step, sum(a[starts + k].astype(np.int64) * 31**k for k in range(9)).astype(np.int32))
    a = random.integers(-99, 99, starts[-1] + 8 + count).astype(np.float16)
    run("halves", a, step, sum(a[starts + k].astype(np.float32) * 2 ** (7 - k) for k in range(8)))
