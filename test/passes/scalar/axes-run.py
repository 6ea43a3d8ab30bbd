# RUN: %python %s %run
"""Kernels that get axes of their own, on launches that suit those and on launches that do not."""

import re
import subprocess
import sys

import numpy as np
from harness import INPUTS, assert_same, launch

FILE = INPUTS / "axes.wsl"
DEPTH = 35
A = np.random.default_rng(1).integers(-9, 10, 8000, dtype=np.int32)


def check(entry, size, expected, **scalars):
    out = np.zeros(expected.size, np.int32)
    result = launch(FILE, f"--entry {entry} --global {size}", {"a": A, "out": out, **scalars})["out"]
    assert_same(result, expected.astype(np.int32), f"{entry} of {size} with {scalars}")


def error(entry, options):
    command = [*sys.argv[1:], str(FILE), "--entry", entry, *options.split()]
    result = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
    assert result.returncode == 1, result
    return result.stderr


def matrix(rows, columns):
    return A[: rows * columns].reshape(rows, columns)


def triangle(data, items):
    product = data.T @ data
    np.fill_diagonal(product, 1)
    product[items:, items:] = 0
    return product


for m, items in ((67, 100), (37, 20), (5, 5)):
    check("triangle", items, triangle(matrix(DEPTH, m), items), m=m, depth=DEPTH)
check("triangle", 20, np.zeros(4), m=-3, depth=DEPTH)

for stride in (3, 1, 0):
    m, expected = 41, np.zeros((19, 4 * 41), np.int32)
    sums = matrix(19, DEPTH) @ matrix(DEPTH, m)
    for q in range(1, m, 2):
        expected[:, q * stride] = sums[:, q]
        expected[:, q * stride + 2] += sums[:, q]
    check("pairs", 19, expected, m=m, depth=DEPTH, stride=stride)

check("columns", 70, matrix(21, DEPTH) @ matrix(DEPTH, 70), m=21, depth=DEPTH)
check("running", 18, np.tile(np.cumsum([0, *matrix(DEPTH, 20).sum(0)[1:]]), 18), m=20, depth=DEPTH)

rows = A[: 3 * 37 * DEPTH].reshape(3, 37, DEPTH)
scores = np.where(np.tri(37, dtype=bool), rows @ rows.transpose(0, 2, 1), -1).ravel()
check("scores", 4352, scores, batches=3, m=37, depth=DEPTH)
check("scores", 2000, np.where(np.arange(scores.size) < 2000, scores, 0), batches=3, m=37, depth=DEPTH)

windows = np.lib.stride_tricks.sliding_window_view(matrix(4, 53), DEPTH, axis=1)
filtered = np.einsum("yxk,fk->fyx", windows, matrix(17, DEPTH)).ravel()
for items in (filtered.size, filtered.size - 1):
    check("filters", items, filtered[:items], w=53, taps=DEPTH)

assert_same(
    launch(FILE, "--entry strided --global 96", {"out": A, "n": 1001})["out"][:1001],
    A[:1001] + np.arange(1001, dtype=np.int32),
)
assert "local size 32 does not divide the global size 100" in error(
    "strided", "--arg out=zeros:9 --arg n=9 --global 100"
)

# Each iteration reads what earlier ones wrote, so one work-item must run them in order.
shared = A[:400].copy()
shared[0] = 1
for q in range(1, 20):
    shared[q] = 0
    for k in range(2):
        shared[q] += shared[k * 20] * shared[k * 20 + q]
    shared[q * 20] = shared[q]
result = launch(FILE, "--entry triangle --global 1", {"a": A[:400], "out": "same:a", "m": 20, "depth": 2})
assert_same(result["a"], shared)

# Faults name the work-item of the launch that was asked for.
for entry, options, wanted in (
    ("columns", "--arg out=zeros:1469 --arg m=21 --global 70", r"index 1469 .* work-item \(69, 0, 0\)"),
    ("triangle", "--arg out=zeros:1368 --arg m=37 --global 40", r"index 1368 .* work-item \(36, 0, 0\)"),
    ("pairs", "--arg out=zeros:3071 --arg m=41 --arg stride=3 --global 19", r"index 3071 .* work-item \(18, 0, 0\)"),
    ("scores", "--arg out=zeros:4106 --arg m=37 --arg batches=3 --global 4352", r"index 4106 .* \(4106, 0, 0\)"),
):
    message = error(entry, f"--arg a=zeros:8000 --arg depth={DEPTH} {options}")
    assert re.search(wanted, message), message
