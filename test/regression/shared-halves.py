# RUN: %python %s %run
# VARIANTS: gpu
"""Pairs of 16-bit numbers that have one in common. On RDNA 3, LLVM gave them all one register."""

import numpy as np
from harness import assert_same, launch, saved

SOURCE = saved("""
struct Record {
    short first;
    short[3] rest;
}
compute void sums(uint w, uint h, uint count, device int[] to, device int[] steps, device short[] weights,
                  device Record[] records) {
    uint i = (giz() * h + giy()) * w + gix();
    int total = int(gix());
    short sum = short(i);
    for (uint k = 0; k < count; k += 2) {
        short gap = records[k * h + giy()].first - weights[i];
        sum += weights[k * 2 + 1] * gap * gap;
        total += steps[i] > int(k) ? steps[giy() * w + gix()] : steps[i] * 3;
    }
    to[i] = total - int(sum);
}
""")

random, i, k = np.random.default_rng(0), np.arange(15), np.arange(0, 257, 2)
weights, records = random.integers(-99, 99, 524, np.int16), np.zeros(1294, [("first", "i2"), ("rest", "i2", 3)])
records["first"] = random.integers(-99, 99, records.size)
gaps = records["first"][k * 5 + i[:, None] // 3] - weights[:15, None]
arguments = {"w": 3, "h": 5, "count": 257, "weights": weights, "records": records}
arguments |= {"to": np.zeros(15, np.int32), "steps": np.zeros(15, np.int32)}
found = launch(SOURCE, "--global 3,5 --schedule 'launch=small specialize=off'", arguments)["to"]
assert_same(found, np.int32(i % 3 - np.int16(i + (weights[k * 2 + 1] * gaps * gaps).sum(1))))
