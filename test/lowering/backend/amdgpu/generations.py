# RUN: %emulate{gfx908} %python %s hat run --target hip
# RUN: %emulate{gfx90a} %python %s hat run --target hip
# RUN: %emulate{gfx950} %python %s hat run --target hip
# RUN: %emulate{gfx1030} %python %s hat run --target hip
# RUN: %emulate{gfx1151} %python %s hat run --target hip
# RUN: %emulate{gfx1201} %python %s hat run --target hip
# REQUIRES: amd-emulator
"""On the GPUs that have no variant: ids, thread and threadgroup memory, subgroups, atomics, halves and a fault."""

import subprocess
import sys

import numpy as np
from harness import assert_same, launch, saved

SOURCE = saved("""
[numthreads(16, 4, 2)]
compute void all(device uint[] words, device half[] halves, device ulong[] total, uint count) {
    threadgroup uint[128] shared;
    uint[300] own;
    uint here = (liz() * 4 + liy()) * 16 + lix();
    uint at = (giz() * gsy() + giy()) * gsx() + gix();
    for (uint i = 0; i < count; i++)
        own[i] = words[at] + i;
    shared[here] = own[at % 200];
    barrier();
    uint other = shared[127 - here];
    words[at] = other + WaveActiveSum(other) + WaveActiveBallot(other % 3 == 0);
    halves[at] = halves[at] * halves[at] + half(sin(float(at)));
    InterlockedAdd(&total[0], ulong(other) << 20);
}
""")

random = np.random.default_rng(0)
words, halves = random.integers(0, 2**32, 1024, np.uint32), np.float16(random.normal(size=1024))
arguments = {"words": words, "halves": halves, "total": np.zeros(1, np.uint64), "count": 250}
expected = launch(SOURCE, "--global 32,8,4", arguments, ["hat", "run", "--target", "interp"])
for name, values in launch(SOURCE, "--global 32,8,4", arguments).items():
    assert_same(values, expected[name], name)

short = ["--global=32,8,4", "--arg=words=zeros:1023", "--arg=halves=zeros:1024", "--arg=total=zeros:1", "--arg=count=9"]
failed = subprocess.run([*sys.argv[1:], SOURCE, *short], capture_output=True, text=True, check=False)
assert "index 1023 is out of range for length 1023 in work-item (31, 7, 3)" in failed.stderr, failed.stderr
