# RUN: %python %s %run
# VARIANTS: interp, cpu, gpu
"""Upstream's kernels give what NumPy does."""

import numpy as np
from harness import EXAMPLES, INPUTS, assert_same, launch

rng = np.random.default_rng(0)


def numbers(*shape, dtype=np.float32):
    return rng.integers(-50, 50, shape).astype(dtype)


def last_of(entry, *arguments):
    results = launch(
        INPUTS / "functions.mlir", f"--entry {entry}", {str(n): value for n, value in enumerate(arguments)}
    )
    return list(results.values())[-1]


a, b, c = numbers(37, 19), numbers(19, 45), numbers(37, 45)
assert_same(launch(EXAMPLES / "upstream/matmul.mlir", "", {"a": a, "b": b, "c": c})["c"], c + a @ b)

a = numbers(32, 64)
turned = launch(EXAMPLES / "upstream/transpose.mlir", "--global 64,32", {"0": a, "1": np.zeros((64, 32), np.float32)})
assert_same(turned["1"], a.T.copy())

image, weights, out = numbers(9, 20), numbers(3, 2), numbers(7, 19)
windows = np.lib.stride_tricks.sliding_window_view(image, (3, 2))
assert_same(last_of("conv", image, weights, out), out + (windows * weights).sum((2, 3)))

a, b = numbers(2, 100, dtype=np.int32)
assert_same(last_of("dot", a, b, np.array(7, np.int32)), 7 + int(a @ b))

a = numbers(4, 3, 7, 5, 2, dtype=np.int32)
assert_same(last_of("permute", a, np.zeros((2, 4, 3, 7, 5), np.int32)), a.transpose(4, 0, 1, 2, 3).copy())

a = numbers(10, 7)
assert_same(last_of("tiled", a, 0.5), np.where(np.arange(7) % 2 == 1, np.float32(0.5), a))

i, j = np.mgrid[1:7, 0:9]
assert_same(last_of("triangle", np.zeros((6, 9), np.int64)), ((i - j) % 5 + 1) * ((j >= i) & (j % 2 == 0) & (i < 6)))

a = numbers(2, 2, 6, dtype=np.int32)
assert_same(last_of("views", a, np.zeros((2, 3, 2), np.int32)), a[1].reshape(3, 2, 2).transpose(2, 0, 1).copy())

a = numbers(4, 4, dtype=np.int32)
assert_same(last_of("diagonal", a, np.zeros(4, np.int32)), a.diagonal().copy())

a, ids = numbers(64, dtype=np.int32), np.arange(64)
lane, kept = ids % 32, np.where((ids % 2 == 0) & (a > 32), a, 0)
given = {"0": a, "1": np.zeros((7, 64), np.int32), "2": np.array(0, np.int32), "3": 3}
results = launch(INPUTS / "shuffles.mlir", "", given)
sources = [ids ^ 5, np.where(lane >= 3, ids - 3, ids), np.where(lane < 13, ids + 3, ids), ids - lane + 3]
expected = [*a[sources], lane >= 3, a.reshape(2, 32).sum(1).repeat(32), kept]
assert_same(results["1"], np.array(expected, np.int32))
assert_same(results["2"], int(kept.max()))
