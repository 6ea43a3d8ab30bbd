# RUN: %python %s %run
"""Fragments: sums in order by default, and on matrix units the same for small whole numbers."""

import numpy as np
from harness import assert_same, launch, saved

SOURCE = saved("""
[numthreads(16, 4, 1)]
compute void fragments(device half[] a, device half[] b, device float[] c, device float[] more,
                       uint at : SV_GroupIndex) {
    uint own = at / 32 * 256;
    WaveMatrix<half> left = WaveMatrixLoad(a, own, 16, 1), right = WaveMatrixLoad(b, own, 1, 16);
    WaveMatrix<float> sums = WaveMatrixMultiplyAdd(left, right, WaveMatrixLoad(c, own, 16, 1));
    WaveMatrixStore(sums, c, own, 16, 1);
    WaveMatrixStore(WaveMatrixRowSum(sums), more, 3 * own, 16, 1);
    WaveMatrixStore(WaveMatrixRowMax(sums) - WaveMatrixRowMin(sums), more, 3 * own + 256, 16, 1);
    WaveMatrixStore(WaveMatrix<float>(WaveMatrixRows() * 100 + WaveMatrixColumns()), more, 3 * own + 512, 16, 1);
}
""")
random, positions = np.random.default_rng(2), np.arange(16)
for mode, values in [
    ("strict", random.normal(size=(3, 2, 16, 16))),
    ("tensor", random.integers(-9, 9, (3, 2, 16, 16))),
]:
    a, b, sums = values[0].astype(np.float16), values[1].astype(np.float16), values[2].astype(np.float32)
    arguments = {"a": a.ravel(), "b": b.ravel(), "c": sums.ravel(), "more": np.zeros(6 * 256, np.float32)}
    out = launch(SOURCE, f"--global 16,4 --fp {mode}", arguments)
    for k in range(16):
        sums = sums + a[:, :, k, None].astype(np.float32) * b[:, None, :, k]
    assert_same(out["c"], sums, mode)
    rows = sums
    for mask in (8, 1, 2, 4):
        rows = rows + rows[:, :, positions ^ mask]
    others = [np.ptp(sums, axis=2, keepdims=True), np.float32(100 * positions[:, None] + positions)]
    assert_same(out["more"], np.stack(np.broadcast_arrays(rows, *others), axis=1), mode)
