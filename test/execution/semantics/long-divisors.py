# RUN: %python %s %run
# VARIANTS: cpu, cpu-v3, aarch64, gpu
"""Division in 64 bits next to the divisor's multiples, by one value for all lanes, one for each, and constants."""

import random

import numpy as np
from harness import assert_same, launch, saved

CONSTANTS = [3, 10, 65535, 65537, 1000000007, 2**63 - 25]
SOURCE = """
compute void divide(device T[] a, device T[] divisors, device T[] out) {
    uint i = giy() * gsx() + gix(), n = gsx() * gsy();
    T common = divisors[giy() * gsx()], own = divisors[i];
    out[i] = a[i] / common;
    out[n + i] = a[i] % common;
    out[2 * n + i] = a[i] / own;
    out[3 * n + i] = a[i] % own;
"""
for row, constant in enumerate(CONSTANTS, 2):
    SOURCE += f"out[{2 * row} * n + i] = a[i] / {constant}; out[{2 * row + 1} * n + i] = a[i] % {constant};\n"


def truncated(n, d):
    quotient = abs(n) // abs(d) * (1 if (n < 0) == (d < 0) else -1)
    return quotient % 2**64, (n - quotient * d) % 2**64


random.seed(5)
for name, dtype in ("ulong", np.uint64), ("long", np.int64):
    least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    sizes = [random.randrange(2**bits, 2 ** (bits + 1)) for bits in range(most.bit_length()) for _ in range(2)]
    sizes += [*CONSTANTS, 1, 2**52 - 1, 2**53 + 1, most - 1, most]
    pairs = []
    for d in [*sizes, *([least, *(-size for size in sizes)] if least else [])]:
        tops = [most, least, d, *(random.randint(least, most) >> random.randrange(24) for _ in range(8))]
        pairs += [(min(max(top // d * d + step, least), most), d) for top in tops for step in (-1, 0, 1)]
    a, divisors = (np.array(column, dtype) for column in zip(*pairs, strict=True))
    rows = [[part for by in (d, d, *CONSTANTS) for part in truncated(n, by)] for n, d in pairs]
    expected = np.array(rows, np.uint64).T.copy().view(dtype)
    arguments = {"a": a, "divisors": divisors, "out": np.zeros_like(expected)}
    result = launch(saved(f"typedef T = {name};{SOURCE}}}"), f"--global 33,{len(a) // 33} --widen 16", arguments)
    assert_same(result["out"], expected, name)
