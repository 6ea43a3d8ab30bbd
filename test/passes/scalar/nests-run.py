# RUN: %python %s %run
"""Inner loops as axes, loops that skip values, and checks that the launcher makes."""

import subprocess
import sys

import numpy as np
from harness import INPUTS, assert_same, launch

FILE, A = INPUTS / "nests.wsl", np.random.default_rng(2).integers(-9, 10, 3000, dtype=np.int32)


def check(entry, size, expected, m, depth, shift=0, a=A):
    arguments = {"a": a, "out": np.zeros(expected.size, np.int32), "m": m, "depth": depth, "shift": shift}
    found = launch(FILE, f"--entry {entry} --global {size}", arguments)["out"]
    assert_same(found, expected.astype(np.int32), f"{entry} of {size} with {m}, {depth}, {shift}")


def matrix(rows, columns):
    return A[: rows * columns].reshape(rows, columns)


def padded(rows):
    return np.pad(rows, [(0, 0), (0, 1)])


for items, m, depth in ((19, 37, 35), (19, 3, 35), (17, 20, 0)):
    check("rows", items, padded(matrix(items, depth) @ matrix(depth, m) + np.arange(m)), m, depth)
for shift in (0, 1):
    row = np.zeros(22, int)
    for step in matrix(5, 21):
        row[:21] = row[shift : 21 + shift] + step
    check("neighbours", 18, np.tile(row, 18), 21, 5, shift)
row = matrix(5, 21).sum(0)
for j in range(21):
    row[j] += row[20 - j]
check("mirrored", 18, padded(np.tile(row, (18, 1))), 21, 5)

for depth in (71, 70, 1):
    sums = np.zeros(19, np.int32)
    for column in matrix(19, 71)[:, 1:depth:2].T:
        sums = sums * 3 + column
    check("pairs", 19, sums, 71, depth)

y, x = np.indices((13, 21))
taps = [matrix(11, 19)[np.clip(y + k, 0, 10), np.clip(x - k, 0, 18)] for k in range(-20, 21)]
check("clamped", "21,13", sum(taps), 19, 11, 20, A[:209])
check("guarded", 69, np.convolve(A[:30], np.ones(40, int)), 30, 40, a=A[:30])
# The launcher's test fails, though no work-item does.
check("guarded", 20, np.cumsum(A[:20]), 30, 40, a=A[:20])
check("both_sides", 19, np.where(np.tri(19, 35, dtype=bool), A[:35], -1), 0, 35)


def error(words):
    return subprocess.run([*sys.argv[1:], FILE, *words.split()], capture_output=True, text=True).stderr


short = "--arg a=zeros:208 --arg out=zeros:999 --arg m=19 --arg depth=11"
assert "index 208 is out of range" in error(f"--entry clamped --global 21,13 {short} --arg shift=20")
assert "index -1 is out of range" in error(f"--entry guarded --global 9 {short} --arg shift=-1")
assert "index 208 is out of range" in error(f"--entry rows --global 17 {short} --arg shift=0")

same = "--entry rows --global 1 --arg a=iota:18 --arg out=same:a --arg m=17 --arg depth=1 --arg shift=0 --print a"
assert subprocess.check_output([*sys.argv[1:], FILE, *same.split()], text=True).split() == [*map(str, range(18))]
