# RUN: %python %s %run
# VARIANTS: cpu, gpu
"""A block with hundreds of branches is converted in pieces, through which its values still reach its end."""

import numpy as np
from harness import assert_same, launch, saved

STEPS = "\n".join(f"if (s % 3 == {k % 3}) {{ s = s * 5 + {k}; marks[gix()] += 1; }}" for k in range(150))
SOURCE = f"""compute void k(device uint[] a, device uint[] marks, uint n) {{
    uint s = a[gix()];
    for (uint k = 0; k < n; k++) {{ {STEPS} }}
    a[gix()] = s;
}}"""
s, marks = np.arange(5, dtype=np.uint32), np.zeros(5, np.uint32)
result = launch(saved(SOURCE), "--global 5 --widen 1", {"a": s, "marks": marks, "n": 2})
for k in [*range(150)] * 2:
    s, marks = np.where(s % 3 == k % 3, s * 5 + k, s), marks + (s % 3 == k % 3)
assert_same(result["a"], s)
assert_same(result["marks"], marks)
