# Results just inside and just outside 8 and 16 bits, and operands that were negative bytes.
# RUN: %python %s %run
# RUN: %once %python %s hat run --target interp --arch sm_90 --widen 8
# VARIANTS: cpu, cpu-v3, aarch64, gpu
import numpy as np
from harness import INPUTS, assert_same, launch

edges = np.array([0, 1, 2, 15, 16, 126, 127, 128, 129, 254, 255], np.uint8)
a, b = np.repeat(np.arange(256, dtype=np.uint8), len(edges)), np.tile(edges, 256)
x, y, signed = a.astype(np.int64), b.astype(np.int64), a.view(np.int8).astype(np.int64)
rows = [
    (x & 127) + (y & 128),
    (x & 128) + (y & 128),
    x * y,
    x * y + 511,
    (x & 15) - (y & 15),
    (x << 8) + ((y & 1) << 16) + (y >> 7),
    (x < y) + 2 * (signed < y) + 12,
    (signed & 0x1FF) + x + 256,
    np.where(x > y, x, 65536),
    (x + y - 255) * 128 - y,
    (x + y - 256) * 128 - 1,
    (signed - x - y << 6) + signed * 64,
    (x * 128 + signed >> 3) + x * 128 + signed + 1,
]
expected = np.array(rows).astype(np.uint32)
assert_same(
    launch(INPUTS / "bytes.wsl", "--entry bytes", {"a": a, "b": b, "out": np.zeros_like(expected)})["out"], expected
)
