# RUN: %python %s %run
# VARIANTS: interp, cpu
"""A long chain of small helpers is far below the limit on inlined copies."""

import tempfile

import numpy as np
from harness import assert_same, launch

LINKS = 2000
helpers = ["uint link0(uint x) { return x; }"]
helpers += [f"uint link{n}(uint x) {{ return link{n - 1}(x ^ {n}) * 3 + 1; }}" for n in range(1, LINKS)]
values = np.arange(5, dtype=np.uint32)
expected = values ^ np.bitwise_xor.reduce(np.arange(LINKS, dtype=np.uint32))
for _ in range(1, LINKS):
    expected = expected * 3 + 1
with tempfile.NamedTemporaryFile("w", suffix=".wsl") as file:
    print(*helpers, f"compute void chain(device uint[] a) {{ a[gix()] = link{LINKS - 1}(a[gix()]); }}", file=file)
    file.flush()
    assert_same(launch(file.name, "", {"a": values})["a"], expected)
