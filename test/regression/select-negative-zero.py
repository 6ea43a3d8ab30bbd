# `ptxas` lost the sign of -0 in a choice between that and 1 or -1. Here is every choice between zeros and ones.
# RUN: %python %s %run
from itertools import permutations

import numpy as np
from harness import assert_same, launch, saved

pairs = list(permutations([0.0, -0.0, 1.0, -1.0], 2))
signs = np.array([1, -1] * len(pairs) * 2).reshape(len(pairs), 4)
for name, real in [("half", np.float16), ("float", np.float32), ("double", np.float64)]:
    stores = "\n".join(
        f"a[{4 * row} + gix()] = a[{4 * row} + gix()] > 0 ? {name}({first}) : {name}({second});"
        for row, (first, second) in enumerate(pairs)
    )
    kernel = saved(f"compute void choose(device {name}[] a) {{ {stores} }}")
    expected = np.array([pair * 2 for pair in pairs], real)
    assert_same(launch(kernel, "--global 4", {"a": signs.astype(real)})["a"], expected, name)
