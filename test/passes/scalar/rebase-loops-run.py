# RUN: %python %s %run
# RUN: %once %python %s hat run --target interp --arch sm_90
# VARIANTS: cpu, cpu-v3, gpu
"""Rows that are empty, overlap, start below zero or wrap, and a product that runs off its factor."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from harness import assert_same, launch

SOURCE, rng = Path(__file__).with_name("rebase-loops.wsl"), np.random.default_rng(2)


def wrapped(value):
    return (value + 2**31) % 2**32 - 2**31


a = rng.integers(0, 2**32, 256, np.uint32)
for pitch, length in (29, 29), (3, 41), (7, 0), (7, -3), (-5, 19), (2**31 // 36, 30):
    rows = [range(wrapped(i * pitch), wrapped(i * pitch + length)) for i in range(39)]
    expected = np.array([sum(int(a[p & 255]) * p for p in row) % 2**32 for row in rows], np.uint32)
    arguments = {"a": a, "sums": expected * 0, "pitch": pitch, "length": length}
    assert_same(launch(SOURCE, "--entry rows --global 39", arguments)["sums"], expected, f"{length} of {pitch}")

a, b = rng.integers(0, 2**32, (19, 37), np.uint32), rng.integers(0, 2**32, (37, 45), np.uint32)
result = launch(SOURCE, "--entry product --global 45,19", {"a": a, "b": b, "c": a @ b * 0, "n": 37})
assert_same(result["c"], a @ b)

words = ["--entry=product", "--global=1,3", "--arg=a=zeros:59", "--arg=b=zeros:20", "--arg=c=zeros:3", "--arg=n=20"]
failed = subprocess.run([*sys.argv[1:], SOURCE, *words], capture_output=True, text=True, check=False)
assert "index 59 is out of range for length 59" in failed.stderr, failed.stderr
