# RUN: %python %s %run
# VARIANTS: cpu, cpu-v3, aarch64
"""Division by one value for all lanes, next to its multiples, where a reciprocal would first go wrong."""

import numpy as np
from harness import assert_same, launch, saved

SOURCE = """
compute void divide(device T[] a, device T[] divisors, device T[] quotients, device T[] remainders) {
    uint i = giy() * gsx() + gix();
    quotients[i] = a[i] / divisors[giy()];
    remainders[i] = a[i] % divisors[giy()];
}
"""
rng = np.random.default_rng(4)
for name, dtype in ("uint", np.uint32), ("int", np.int32), ("ushort", np.uint16), ("short", np.int16), ("char", "i1"):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    sizes = (float(most) ** rng.random(300)).astype(np.int64)
    divisors = np.concatenate([[1, 3, 7, 49, most, most - 1, least or 2], sizes, -sizes if least else []]).astype(int)
    column = divisors[:, None]
    tops = np.hstack([most // column, least // column, column * 0 + 1, rng.integers(least, most, (1, 8)) // column])
    a = np.hstack([tops * column + step for step in (-1, 0, 1)]).clip(least, most)
    quotients = abs(a) // abs(column) * np.sign(a) * np.sign(column)
    arrays = {"a": a, "divisors": divisors, "quotients": a * 0, "remainders": a * 0}
    arguments = {key: array.astype(dtype) for key, array in arrays.items()}
    result = launch(saved(f"typedef T = {name};{SOURCE}"), f"--global {a.shape[1]},{a.shape[0]} --widen 16", arguments)
    assert_same(result["quotients"], quotients.astype(dtype), f"{name} quotients")
    assert_same(result["remainders"], (a - quotients * column).astype(dtype), f"{name} remainders")
