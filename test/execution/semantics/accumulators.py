# Buffers that are only accumulated into, of which CPU threads get copies unless the buffers are large.
# RUN: %python %s %run --threads 3
# VARIANTS: cpu, cpu-v3, aarch64, cpu-scalar, gpu
import numpy as np
from harness import INPUTS, Array, assert_same, launch

random, source, size = np.random.default_rng(3), INPUTS / "accumulators.wsl", 3001
values = random.integers(-(2**31), 2**31, 200003, np.int32)
bits, negative = values.view(np.uint32), values < 0
at = (bits >> 3) % size


def start(dtype: type) -> Array:
    return random.integers(0, 2**32, size, np.uint32).view(dtype)


bins = np.zeros(size, [("weight", np.float32), ("most", np.int32)])
bins["weight"], bins["most"] = -0.5, start(np.int32)
before = {"sums": start(np.int32), "least": start(np.int32), "bins": bins, "count": np.array([5], np.int32)}
before |= {name: start(np.uint32) for name in ("ands", "ors", "xors", "unsigned_least", "unsigned_most")}
arguments = {"shift": 3, "values": values, "unused": "[1,2,3]", "absent": "null"} | before
after = launch(source, "--entry all_kinds", arguments)

np.add.at(before["sums"], at, values)
np.bitwise_and.at(before["ands"], at, bits | 0xFFFF)
np.bitwise_or.at(before["ors"], at, bits & 0xFF0000FF)
np.bitwise_xor.at(before["xors"], np.arange(len(bits)) % 64, bits)
np.minimum.at(before["least"], at, values)
np.maximum.at(bins["most"], at, values)
np.minimum.at(before["unsigned_least"], np.zeros_like(at), bits)
np.maximum.at(before["unsigned_most"], at[negative], bits[negative])
before["count"] += negative.sum()
for name, expected in before.items():
    assert_same(after[name].view(np.uint32), expected.view(np.uint32), name)

for length in (16, 300000):
    few = bits % 16
    counts = launch(source, "--entry histogram", {"values": few, "bins": np.zeros(length, np.uint32)})["bins"]
    assert_same(counts, np.bincount(few, minlength=length).astype(np.uint32))
