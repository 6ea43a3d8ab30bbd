# RUN: %python %s %run
"""Every atomic, with results that no order of the work-items changes."""

import numpy as np
from harness import INPUTS, assert_same, launch

values = np.random.default_rng(7).integers(-(2**31), 2**31, 1000, np.int32)
arguments = {
    "values": values,
    "ints": np.int32([0, -1, 0, 0, 0, 0, 0, 42, 0, 0]),
    "uints": np.uint32([2**32 - 1, 0]),
    "floats": np.float32([0.5]),
    "tickets": np.full_like(values, -1),
    "swapped": 0 * values,
    "bins": np.zeros((10, 4), np.int32),
}
out = launch(INPUTS / "atomics.wsl", "--local 100", arguments)

ints, negative = out["ints"], values < 0
bitwise = [
    np.bitwise_and.reduce(values | 0x0FFFFFF0),
    np.bitwise_or.reduce(values & 0x00FF00FF),
    np.bitwise_xor.reduce(values),
]
assert_same(ints[:7], [values.sum(dtype=np.int32), *bitwise, values.min(), values.max(), negative.sum()])
assert_same(out["uints"], [values.view(np.uint32).min(), values.view(np.uint32).max()])
assert_same(out["floats"], (values & 15).sum() + 0.5)
assert sorted(out["tickets"][negative]) == list(range(negative.sum()))
assert sorted([*out["swapped"], ints[7]]) == sorted([*values, 42])
assert ints[8] == ints[9] != 0, "exactly one compare-exchange wins"
assert_same(out["bins"], [3 * np.bincount(group & 3) for group in values.reshape(10, 100)])
