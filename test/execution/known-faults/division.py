# RUN: %python %s %run
"""`MIN / -1` wraps in every width, and a zero divisor in an inactive lane is no fault. Faults are in ../faults."""

import numpy as np
from floats import all_pairs
from harness import INPUTS, Array, assert_same, launch


def divided(a: Array, b: Array, dtype: type) -> list[Array]:
    pairs = list(zip(a.astype(dtype).tolist(), b.astype(dtype).tolist(), strict=True))
    quotients = [abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1) if y else 0 for x, y in pairs]
    remainders = [x - q * y if y else 0 for (x, y), q in zip(pairs, quotients, strict=True)]
    return [np.array([v % 2**64 for v in row], np.uint64).astype(dtype) for row in (quotients, remainders)]


values = np.array([0, 1, -1, 3, -7, 1000, 2**24 + 1, 2**31 - 1, 2**63 - 1, *(-(2**k) for k in (7, 15, 31, 63))])
a, b = all_pairs(values)
types = [np.int64, np.uint64, np.int32, np.uint32, np.int16, np.int8]
expected = np.array([row.astype(np.int64) for dtype in types for row in divided(a, b, dtype)])
assert_same(launch(INPUTS / "integers.wsl", "--entry divide", {"a": a, "b": b, "out": 0 * expected})["out"], expected)

a = np.concatenate([values, np.random.default_rng(6).integers(0, 2**32, 100)]).astype(np.int32)
for y in (-1, 7, -(2**31)):
    b = np.full_like(a, y)
    expected = np.array([row.astype(np.int32) for row in (*divided(a, b, np.int32), *divided(a, b, np.uint32), -a)])
    out = launch(INPUTS / "integers.wsl", "--entry divide_by_uniform", {"a": a, "out": 0 * expected, "y": y})["out"]
    assert_same(out, expected, f"by {y}")
