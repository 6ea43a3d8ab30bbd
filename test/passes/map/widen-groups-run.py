# A kernel with a barrier, in groups that are narrower than a thread, of odd width, and full.
# RUN: %python %s %run
# RUN: %python %s %run --widen 4,2
# RUN: %once %python %s hat run --target interp --arch sm_90 --widen 4,2
# VARIANTS: cpu, aarch64, gpu
import numpy as np
from harness import INPUTS, assert_same, launch

for across, down in ((1, 3), (19, 5), (64, 4)):
    w, h = 3 * across, 2 * down
    a = np.random.default_rng(w).integers(0, 1000, (h, w), np.uint32)
    y, x = np.indices((h, w))
    mirrored = a.reshape(2, down, 3, across)[:, ::-1, :, ::-1].reshape(h, w)
    expected = mirrored + np.where(x % across > 0, a[y, x - 1], x // across + 10 * (y // down)).astype(np.uint32)
    options = f"--entry groups --global {w},{h} --local {across},{down}"
    assert_same(launch(INPUTS / "widen.wsl", options, {"a": a, "out": np.zeros_like(a)})["out"], expected)
