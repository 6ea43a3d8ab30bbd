# LLVM made a minimum of `x < 0 ? x : 0`, which gives -0 for -0, and `ptxas` a saturation of any clamp to between 0 and
# 1, which gives 0 for NaN. Here is each way to bound a number by zeros and ones, and each pair of ways.
# RUN: %python %s %run
from itertools import product

import numpy as np
from floats import choose, corners
from harness import assert_same, launch, saved

WAYS = {
    "min({x}, {c})": lambda x, c: choose(x, c, least=True),
    "max({x}, {c})": lambda x, c: choose(x, c, least=False),
    "({x} < {c} ? {x} : {c})": lambda x, c: np.where(x < c, x, c),
    "({x} > {c} ? {x} : {c})": lambda x, c: np.where(x > c, x, c),
    "({x} >= {c} ? {c} : {x})": lambda x, c: np.where(x >= c, c, x),
    "({x} <= {c} ? {c} : {x})": lambda x, c: np.where(x <= c, c, x),
}
BOUNDS = [(0.0, 1.0), (1.0, 0.0), (-0.0, 1.0), (1.0, -0.0), (0.0, -1.0), (-1.0, 0.0)]
# A lower bound and an upper one, in either order.
PAIRS = [(first, second) for (i, first), (j, second) in product(enumerate(WAYS), repeat=2) if (i + j) % 2]

for name, real in [("half", np.float16), ("float", np.float32), ("double", np.float64)]:
    x = corners(real)
    results = {}
    for (first, second), (inner, outer) in product(PAIRS, BOUNDS):
        code, value = first.format(x="x", c=f"{name}({inner})"), WAYS[first](x, real(inner))
        results[code] = value
        results[second.format(x=code, c=f"{name}({outer})")] = WAYS[second](value, real(outer))
    # Each result has an input of its own, so that nothing is shared between them.
    stores = " ".join(
        f"x = a[{row} * gsx() + gix()]; a[{row} * gsx() + gix()] = {code};" for row, code in enumerate(results)
    )
    kernel = saved(f"compute void bound(device {name}[] a) {{ {name} x; {stores} }}")
    out = launch(kernel, f"--global {len(x)} --unchecked", {"a": np.tile(x, (len(results), 1))})["a"]
    for row, (code, expected) in zip(out, results.items(), strict=True):
        assert_same(row, expected, f"{name}: {code}")
