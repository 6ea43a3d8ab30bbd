# `id % w` and `id / w` where rows are shorter than a thread, cross threads, or hold whole teams, and for negative `w`.
# RUN: %python %s %run
# RUN: %once %python %s hat run --target interp --arch x86-64-v4 --widen 8 --unchecked
# RUN: %once %python %s hat run --target interp --arch sm_90 --widen 4
# VARIANTS: cpu, aarch64, gpu
import numpy as np
from harness import INPUTS, assert_same, launch

for w, n in ((1, 70), (7, 150), (387, 1400), (512, 1536), (-150, 700)):
    cells = np.random.default_rng(n).integers(0, 256, n, np.uint8)
    i, wide = np.arange(n), cells.astype(np.int32)
    x, y = i % abs(w), i // abs(w) * np.sign(w)
    inner = i[(x > 0) & (y > 0) & (i + 1 < n)]
    expected = np.zeros((2, n), np.int32)
    expected[0] = 1000 * y + x
    expected[1, inner] = wide[inner - 1] + wide[inner - w] + wide[inner + 1]
    result = launch(INPUTS / "widen.wsl", "--entry rows", {"cells": cells, "out": np.zeros_like(expected), "w": w})
    assert_same(result["out"], expected, f"width {w}")
