# Guards with every bound from below zero to past the group, and at the ends of the type.
# RUN: %python %s %run
# VARIANTS: cpu, cpu-v3, aarch64, cpu-scalar
import numpy as np
from harness import INPUTS, assert_same, launch

for size, first, step, groups in [(48, -3, 1, 60), (37, -3, 1, 60), (48, 2**31 - 1, 1, 2)]:
    unsigned = (first + step * np.arange(groups)[:, None]).astype(np.uint32)
    ids, signed = np.arange(size), unsigned.view(np.int32)
    taken = [ids < signed, ids <= signed, ids < unsigned, ids <= unsigned, ids == signed, ids < signed, ids == 35]
    expected = sum(passes.astype(np.int32) << bit for bit, passes in enumerate(taken))
    arguments = {"out": np.zeros((groups, size), np.int32), "first": first, "step": step}
    assert_same(launch(INPUTS / "guards.wsl", f"--local {size}", arguments)["out"], expected)
