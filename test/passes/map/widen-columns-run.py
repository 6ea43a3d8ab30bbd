# Accesses that are contiguous along y are transposed in registers, for loads and for stores.
# DEFINE: %{widened} = hat compile %S/Inputs/columns.wsl --arch x86-64-v4 --after hat-widen --disable-pass hat-swap-axes
# RUN: %{widened} --entry columns | FileCheck %s
# RUN: %{widened} --entry upward | FileCheck %s
# VARIANTS: cpu, cpu-v3, aarch64, gpu
# RUN: %python %s %run
# CHECK: hat.read {{.*}} -> vector<8xi16>
# CHECK: hat.write {{.*}} : vector<8xi32>
import numpy as np
from harness import INPUTS, assert_same, launch

rng = np.random.default_rng(1)
for w, h, width in ((37, 19, ""), (16, 35, "--widen 4,16"), (70, 9, "--widen 32,4")):
    a = rng.integers(0, 2**16, (w, h), np.uint16)
    arguments = {"a": a, "b": np.zeros((w, h), np.uint32), "h": h}
    x, y = np.indices((w, h), np.uint32)
    for entry, rows in ("columns", y), ("upward", y[:, ::-1]):
        options = f"--entry {entry} --global {w},{h} --disable-pass hat-swap-axes {width}"
        result = launch(INPUTS / "columns.wsl", options, arguments)
        assert_same(result["b"], a + 3 * x + 1000 * rows, f"{entry}, {w} by {h}")
