# RUN: %python %s %run
# VARIANTS: cpu, cpu-v3, aarch64, cpu-scalar
"""Small dividends in 64 bits keep their quotients by divisors of any size and sign, and their faults."""

import subprocess
import sys

import numpy as np
from harness import assert_same, launch, saved

SOURCE = """
compute void split(device T[] a, device T[] out, T w, T h) {
    T id = T(gix()), large = id & 1023 | 2147482624, n = T(gsx());
    out[id] = id / w;
    out[n + id] = id % w;
    out[2 * n + id] = id % w / h + id / w % h;
    out[3 * n + id] = large / w + 3 * (large % w) + (large + 1024) / h;
    out[4 * n + id] = a[id % w] + id / 7 + id % 4294967299;
}
"""
N = 1101


def divide(n, d):
    return abs(n) // abs(d) * (1 if (n < 0) == (d < 0) else -1)


def rest(n, d):
    return n - divide(n, d) * d


def results(i, w, h):
    large = i & 1023 | 2147482624
    digits = divide(rest(i, w), h) + rest(divide(i, w), h)
    near_limit = divide(large, w) + 3 * rest(large, w) + divide(large + 1024, h)
    return [it % 2**64 for it in (divide(i, w), rest(i, w), digits, near_limit, 5 * rest(i, w) + i // 7 + i)]


SIZES = [(37, 5), (1, 2**31), (2**31 - 1, 3), (2**31, 2**31 + 1), (2**32 + 3, 2**63 - 1)]
for name, dtype, more in ("ulong", np.uint64, [(2**64 - 1, 2)]), ("long", np.int64, [(-37, -1), (-(2**63), -5)]):
    file, a = saved(f"typedef T = {name};{SOURCE}"), 5 * np.arange(N, dtype=dtype)
    for w, h in SIZES + more:
        expected = np.array([results(i, w, h) for i in range(N)], np.uint64).T.copy().view(dtype)
        result = launch(file, f"--global {N}", {"a": a, "out": np.zeros_like(expected), "w": w, "h": h})
        assert_same(result["out"], expected, f"{name} by {w} and {h}")
    words = ["--global=40", "--arg=a=zeros:36", "--arg=out=zeros:200", "--arg=h=1"]
    for w, message in (0, "division by zero"), (37, "index 36 is out of range"):
        command = [*sys.argv[1:], file, *words, f"--arg=w={w}"]
        fault = subprocess.run(command, capture_output=True, text=True, check=False)
        assert fault.returncode == 1 and message in fault.stderr, fault
