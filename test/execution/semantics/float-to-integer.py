# RUN: %python %s %run
"""Float to integer truncates and saturates, and NaN gives 0."""

import math

import numpy as np
from floats import corners, round_bf16
from harness import INPUTS, Array, assert_same, launch

np.seterr(all="ignore")


def saturated(values: Array, dtype: type) -> Array:
    info = np.iinfo(dtype)
    whole = [0 if math.isnan(v) else int(min(max(v, info.min), info.max)) for v in values.tolist()]
    return np.array(whole, dtype).astype(np.int64)


edges = [
    sign * 2.0**k * (1 + e) for sign in (1, -1) for k in (7, 8, 15, 31, 32, 63, 64) for e in (-(2**-24), -(2**-53), 0)
]
d = np.concatenate([corners(np.float64), edges])
f = np.float32(d)
wide = (np.int64, np.uint64, np.int32, np.uint32)
rows = [
    *(saturated(d, dtype) for dtype in wide),
    *(saturated(f, dtype) for dtype in (*wide, np.int16, np.uint8)),
    *(saturated(np.float16(f), dtype) for dtype in (np.int32, np.int8)),
    saturated(round_bf16(f), np.uint32),
]
out = launch(INPUTS / "saturate.wsl", "", {"values": d, "out": np.ones((len(rows), len(d)), np.int64)})["out"]
for row, expected in enumerate(rows):
    assert_same(out[row], expected, f"row {row}")
