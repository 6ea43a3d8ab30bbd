# Wrapped subscripts, inactive lanes and divergent loops give each work-item its own result at every width.
# RUN: %python %s %run
# RUN: %python %s %run --widen 4 --unchecked
# RUN: %once %python %s hat run --target interp --arch x86-64-v4 --widen 64
# RUN: %once %python %s hat run --target interp --arch sm_90 --widen 4
# RUN: %once %python %s hat run --target interp --arch gfx942 --widen 2,2 --unchecked
# VARIANTS: cpu, aarch64, gpu
import numpy as np
from harness import INPUTS, assert_same, launch

for n in (2, 301):
    a = np.random.default_rng(n).integers(0, 1000, 2 * n + 256, np.uint32)
    expected, total = np.zeros((9, n), np.uint32), np.zeros(2, np.uint32)
    for i in range(n):
        own = [0, 0, 0]
        own[i % 3] = a[i]
        own[a[i] % 3] += 1
        expected[:, i] = [
            a[i] if i + 3 < n else 0,
            a[i - 5] if i >= 5 else 7,
            a[n - 1 - i] + a[2 * i],
            a[(i + 250) % 256],
            1 if i > 5 else 2,
            a[i] // (i % 3) if i % 3 else 0,
            a[i + 2 : i + i % 6].sum(),
            next((k for k in range(9) if a[i + k] % 4 == 0), 9),
            own[0] + 2 * own[1] + 4 * own[2],
        ]
        total[a[i] % 2] += a[i] * (i % 5 == 4)
    arguments = {"a": a, "out": np.zeros_like(expected), "total": np.zeros_like(total), "minus_five": 2**32 - 5}
    result = launch(INPUTS / "widen.wsl", f"--entry lanes --global {n}", arguments)
    assert_same(result["out"], expected)
    assert_same(result["total"], total)
