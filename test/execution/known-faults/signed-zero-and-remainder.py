# RUN: %python %s %run
"""`min` and `max` order -0 below +0 and drop one NaN, no fold loses the sign of a zero, and `fmod` is exact."""

import numpy as np
from floats import all_pairs, round_bf16
from harness import INPUTS, Array, assert_same, launch

np.seterr(all="ignore")


def extremes(a: Array, b: Array) -> list[Array]:
    below = (a < b) | ((a == b) & np.signbit(a))
    return [np.where(np.isnan(b) | (~np.isnan(a) & take_a), a, b) for take_a in (below, ~below)]


a, b = all_pairs(np.array([0.0, -0.0, -1, 3, 1e10, 0.1, -6, 1e-42, -1e-7, 3e38, 1e300, np.inf, -np.inf, np.nan]))
fa, fb = np.float32(a), np.float32(b)
expected = [
    *(*extremes(a, b), np.fmod(a, b)),
    *(*extremes(fa, fb), np.fmod(fa, fb)),
    *extremes(np.float16(fa), np.float16(fb)),
    *extremes(round_bf16(fa), round_bf16(fb)),
    *(np.float16(fa * fb), fa + 0, 0 - fa, fa * 0),
]
out = launch(INPUTS / "signed-zero.wsl", "", {"a": a, "b": b, "out": np.ones((len(expected), len(a)))})["out"]
assert_same(out[[3, 10, 5], [1, 2 * 14, 4 * 14 + 3]], [-0.0, -0.0, 1], "min(+0, -0), half(-1 * 0), fmod(1e10, 3)")
for row, values in enumerate(expected):
    assert_same(out[row], values.astype(np.float64), f"row {row}")
