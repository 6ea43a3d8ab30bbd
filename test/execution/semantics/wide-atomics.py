# RUN: %python %s %run
"""Atomics on 64-bit integers in each kind of memory."""

import numpy as np
from harness import assert_same, launch, saved

SOURCE = saved("""
compute void wide(device long[] values, device long[] longs, device atomic_ulong[] ulongs, device long[] own) {
    long v = values[gix()];
    InterlockedAdd(&longs[0], v);
    InterlockedAnd(&longs[1], v | 0x0FFFFFFFFFFFFFF0);
    InterlockedOr(&longs[2], v & 0x00FF00FF00FF00FF);
    InterlockedXor(&longs[3], v);
    InterlockedMin(&longs[4], v);
    InterlockedMax(&longs[5], v);
    InterlockedMin(&ulongs[0], ulong(v));
    if (v < 0)
        InterlockedMax(&ulongs[1], ulong(v));

    threadgroup long sum;
    if (lix() == 0)
        sum = 0;
    barrier();
    long mine = v, old;
    InterlockedAdd(&mine, 1 << 40);
    InterlockedAdd(&sum, mine);
    barrier();
    InterlockedCompareExchange(&own[gix()], 1 << 33, sum, &old);
    if (v > 0)
        InterlockedExchange(&values[gix()], old);
}
""")
values = np.random.default_rng(8).integers(-(2**63), 2**63, 600, np.int64)
own = np.int64(np.arange(600) % 3) << 33
arguments = {"values": values, "longs": np.int64([0, -1, 0, 0, 0, 0]), "ulongs": np.uint64([2**64 - 1, 0]), "own": own}
out = launch(SOURCE, "--local 100", arguments)

bitwise = [
    np.bitwise_and.reduce(values | 0x0FFFFFFFFFFFFFF0),
    np.bitwise_or.reduce(values & 0x00FF00FF00FF00FF),
    np.bitwise_xor.reduce(values),
]
assert_same(out["longs"], [values.sum(), *bitwise, values.min(), values.max()])
assert_same(out["ulongs"], [values.view(np.uint64).min(), values.view(np.uint64).max()])
sums = (values + (1 << 40)).reshape(6, 100).sum(axis=1).repeat(100)
assert_same(out["own"], np.where(own == 1 << 33, sums, own))
assert_same(out["values"], np.where(values > 0, own, values))
