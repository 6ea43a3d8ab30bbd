# Widening along y: a transposed store, rows that return early, a shared loop, and sizes that no width divides.
# RUN: %python %s %run
# RUN: %python %s %run --widen 8,4 --unchecked
# RUN: %once %python %s hat run --target interp --arch x86-64-v3 --widen 1,8
# RUN: %once %python %s hat run --target interp --arch sm_90 --widen 4,4
# RUN: %once %python %s hat run --target interp --arch sm_90 --widen 1,2 --unchecked
# VARIANTS: cpu, aarch64, gpu
import numpy as np
from harness import INPUTS, assert_same, launch

for w, h, depth in ((3, 2, 0), (37, 11, 5), (132, 9, 2)):
    a = np.random.default_rng(w).integers(0, 2**32, w * h, np.uint32)
    y, x = np.indices((h, w))
    total = np.zeros((h, w), np.uint32)
    for k in range(depth):
        total = 3 * total + a[y + k] * a[k * w + x]
    expected = np.concatenate([a.reshape(h, w).T.ravel(), np.where((y % 3 != 0) & (x > y), total, 0).ravel()])
    arguments = {"a": a, "out": np.zeros_like(expected), "depth": depth}
    assert_same(launch(INPUTS / "widen.wsl", f"--entry grid --global {w},{h}", arguments)["out"], expected)
