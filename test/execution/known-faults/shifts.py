# RUN: %python %s %run
"""Shift counts are taken modulo 64 for 64-bit operands and modulo 32 for all others."""

import numpy as np
from harness import INPUTS, assert_same, launch

counts = np.tile(np.array([64, 0, 1, 7, 8, 15, 16, 31, 32, 33, 63, 65, 255, 256, 2**32 - 1], np.uint32), 4)
a = np.repeat([1000, -1000, 0x7654_3210_FEDC_BA98, -(2**63)], 15)
wide, narrow = np.int64(counts % 64), np.int64(counts % 32)
rows = [
    *(a << wide, a >> wide, a.view(np.uint64) >> np.uint64(wide)),
    *((a << narrow).astype(np.int32), a.astype(np.int32) >> narrow, a.astype(np.uint32) >> narrow),
    *((a << narrow).astype(np.uint16), a.astype(np.int8) >> narrow, a.astype(np.uint8) >> narrow),
    *(a, (a << 1).astype(np.int32)),
]
expected = np.array([row.astype(np.int64) for row in rows])
out = launch(INPUTS / "integers.wsl", "--entry shift", {"a": a, "counts": counts, "out": 0 * expected})["out"]
assert out[1, 0] == 1000
assert_same(out, expected)
