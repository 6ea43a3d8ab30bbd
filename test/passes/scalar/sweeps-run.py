# RUN: %python %s %run
"""Loops keep their results in their normal forms: on awkward sizes, at the ends of `int`, aliased, and with faults."""

import subprocess
import sys

import numpy as np
from harness import INPUTS, assert_same, launch

SOURCE, MAX = INPUTS / "sweeps.wsl", 2**31 - 1
# The interpreter stands in for a GPU, after the passes for one.
COMMAND = [*sys.argv[1:], *(["--arch", "sm_90"] if "interp" in sys.argv else [])]
A, B = np.random.default_rng(1).integers(-9, 10, (2, 6000), dtype=np.int32)


def run(entry, grid, size, options="", **arguments):
    arguments = {"out": np.zeros(size, np.int32)} | arguments
    return launch(SOURCE, f"--entry {entry} --global {grid} {options}", arguments, COMMAND)["out"]


def fault(entry, grid, **arguments):
    words = [word for name, value in arguments.items() for word in ("--arg", f"{name}={value}")]
    result = subprocess.run(
        [*COMMAND, SOURCE, "--entry", entry, "--global", grid, *words], capture_output=True, check=False
    )
    assert result.returncode == 1, result
    return result.stderr.decode()


def fold(terms, start=0):
    for term in terms:
        start = (3 * start + term).astype(np.int32)
    return start


ROWS = A[: 37 * 64].reshape(37, 64)
for entry, low, high in (
    ("up_to", -3, 40),
    ("up_to", MAX - 20, MAX - 1),
    ("down_to", -MAX, 20 - MAX),
    ("down_to", 5, 4),
    ("until", MAX - 20, MAX),
):
    assert_same(run(entry, 37, 37, a=A, low=low, high=high), fold(ROWS.T[: high - low + 1]), entry)
assert_same(run("listed", 37, 37, a=A, bounds=np.int32([7, 29])), fold(ROWS.T[:23]))

# No counter passes the end of its type, so these go on until they leave the array.
SHORT = {"a": "zeros:9", "out": "zeros:1"}
assert "out of range for length 9" in fault("up_to", "1", **SHORT, low=MAX - 2, high=MAX)
assert "out of range for length 9" in fault("down_to", "1", **SHORT, low=-MAX - 1, high=1 - MAX)
assert "out of range for length 9" in fault("listed", "1", **SHORT, bounds=[MAX - 2, MAX])

for lines, n, along, across in ((21, 70, 1, 70), (21, 70, 21, 1), (21, 40, 0, 1), (3, 1, 1, 1)):
    out, starts = B[: lines * n].copy(), np.arange(lines) * across
    for k in range(1, n):
        out[starts + k * along] = 3 * out[starts + (k - 1) * along] + A[starts + k * along]
    for k in range(n - 2, -1, -1):
        out[starts + k * along] -= 3 * out[starts + (k + 1) * along]
    assert_same(run("solve", lines, 0, a=A, out=B[: lines * n], n=n, along=along, across=across), out, "solve")
assert_same(run("overwritten", 1, 6, n=6, at=2), [0, 1, 0, 1, 2, 3])

n = 37
a, b, (i, j) = A[: n * n].reshape(n, n), B[: n * n].reshape(n, n), np.indices((n, n))
for second, argument in ((b, b), (a, "same:a")):
    s = np.zeros((n, n), np.int32)
    for is_own in (lambda k: k > i, lambda k: k <= j):
        for k in range(n):
            s = np.where(is_own(k), 3 * s + np.outer(a[:, k], second[k]), s)
    assert_same(run("triangle", "41,39", n * n, a=a, b=argument, n=n), s, "triangle")
for skipped in (1, 2**32 - 3, 2**63 - 40):
    s = np.zeros((n, n), np.int32)
    for k in range(n):
        s = np.where(k - i >= skipped, 3 * s + np.outer(a[:, k], b[k]), s)
    assert_same(run("long_triangle", "41,39", n * n, a=a, b=b, n=n, skipped=skipped), s, "long_triangle")
# The later rows' bounds wrap.
ZEROS = dict.fromkeys(["a", "b", "out"], "zeros:1369")
assert "out of range" in fault("long_triangle", "37,37", **ZEROS, n=n, skipped=2**63 - 5)
assert_same(run("long_guard", "37,37", n * n, a=a, n=n, most=2**32 + 2), a @ np.triu(a), "long_guard")
square = A[:4900].reshape(70, 70)
expected = np.tril(fold(np.outer(square[:, k], square[k]) for k in range(70)))
assert_same(run("lower_half", "70,70", 4900, "--widen 1", a=square, b=square, n=70), expected, "lower_half")
assert "out of range" in fault("triangle", "37,37", a="zeros:1369", b="zeros:1368", out="zeros:1369", n=n)

for rows, columns in ((19, 45), (45, 3)):
    size = rows * columns
    result = run("by_columns", f"{rows + 2},{columns + 1}", 0, a=A, out=B[:size], rows=rows, columns=columns)
    assert_same(result, 3 * B[:size] + A[:size], "by_columns")
assert "work-item (18, 44, 0)" in fault("by_columns", "19,45", a="zeros:854", out="zeros:855", rows=19, columns=45)

w, h = 301, 7
image, (y, x) = A[: w * h].reshape(h, w), np.indices((h, w))
for entry, radius, options in (("clamped_bounds", 2, "on"), ("guarded", 1, "on"), ("guarded", 2, "off")):
    s = np.zeros((h, w), np.int32)
    for v, u in np.ndindex(2 * radius + 1, 2 * radius + 1):
        row, column = y + v - radius, x + u - radius
        s = np.where((row >= 0) & (row < h) & (column >= 0) & (column < w), 3 * s + image[row % h, column % w], s)
    result = run(entry, f"{w},{h}", w * h, f"--schedule specialize={options}", a=image, w=w, h=h, radius=radius)
    assert_same(result, s, entry)
expected = fold(image[y, (x // 4 * 4 + 3 + u).clip(0, w - 1)] for u in range(-2, 3))
assert_same(run("shifted", f"{w},{h}", w * h, a=image, w=w, h=h, by=3), expected, "shifted")
assert_same(run("wrapping", 9, 9, first=MAX - 5), [5, 18, 31, 0, 0, 0, 83, 96, 109])

assert_same(launch(SOURCE, "--entry sorted --global 35", {"a": A[:210]}, COMMAND)["a"], np.sort(A[:210].reshape(35, 6)))

expected = np.append(fold(A[:100].reshape(5, 20).T), np.zeros(28, np.int32))
assert_same(run("sometimes", 33, 33, a=A[:100], n=20, most=5), expected, "sometimes")
assert "work-item (5, 0, 0)" in fault("sometimes", "33", a="zeros:119", out="zeros:33", n=20, most=6)

for n in (1001, 5, 0):
    result = run("grid_stride", "96 --local 32", 0, a=A, out=B[:1010], n=n)
    assert_same(result, np.append(3 * B[:n] + A[:n], B[n:1010]), "grid_stride")
assert "work-item (40, 0, 0)" in fault("grid_stride", "96", a="zeros:1000", out="zeros:1001", n=1001)
assert_same(run("grid_chain", 8, 32, n=24, back=8), np.repeat(np.int32([0, 1, 4, 13]), 8), "grid_chain")
assert_same(run("grid_owner", 8, 20, n=20), np.arange(20, dtype=np.int32) % 8, "grid_owner")

n = 35
for batches, steps, first in ((3, 17, 0), (5, 1, 2), (0, 4, 0), (-2, -3, 0)):
    rows = range(first, first + max(batches, 0) * steps)
    expected = fold((np.outer(A[k * n :][:n], B[k * n :][:n]) for k in rows), np.zeros((n, n), np.int32))
    result = run("nested", "35,35", n * n, a=A, b=B, n=n, batches=batches, steps=steps, first=first)
    assert_same(result, expected, "nested")
NESTED = {"a": "zeros:6", "b": "zeros:6", "out": "zeros:1", "n": 1, "first": 0}
assert "out of range for length 6" in fault("nested", "1,1", **NESTED, batches=2**16, steps=2**16)
COLUMNS = A.reshape(-1, 5)
expected = fold(COLUMNS[batch * 9 + t] for batch, t in np.ndindex(4, 7))
assert_same(run("padded", 5, 5, a=A, batches=4, steps=7, pitch=9), expected, "padded")
assert_same(run("numbered", 5, 5, a=A, batches=4, steps=7), fold(COLUMNS[k] + k // 7 for k in range(28)), "numbered")

for low, high, by in ((-3, 29, 2), (MAX - 40, MAX, 1), (4, 2, 1), (0, 20, 0)):
    count = max(high - low, 0)
    expected = fold(ROWS[:, k * by] for k in range(count)) + np.arange(37, dtype=np.int32) * 64 + count * by
    assert_same(run("running", 37, 37, a=A, low=low, high=high, by=by), expected, "running")
