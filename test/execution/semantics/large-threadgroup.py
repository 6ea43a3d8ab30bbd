# RUN: %python %s %run
# VARIANTS: interp, cpu, gpu
"""More threadgroup memory than PTX can declare, in two arrays. Every supported GPU has this much."""

import numpy as np
from harness import assert_same, launch, saved

SOURCE = saved("""
[numthreads(128, 1, 1)]
compute void reverse(device uint[] values) {
    threadgroup uchar[15001] low;
    threadgroup uint[12000] words;
    for (uint k = lix(); k < 12000; k += 128) {
        words[k] = values[bix() * 12000 + k];
        low[k + 3001] = uchar(k);
    }
    barrier();
    for (uint k = lix(); k < 12000; k += 128)
        values[bix() * 12000 + k] = words[11999 - k] + uint(low[15000 - k]);
}
""")
values = np.random.default_rng(9).integers(0, 2**31, (3, 12000), np.uint32)
expected = (values + np.arange(12000, dtype=np.uint32) % 256)[:, ::-1]
assert_same(launch(SOURCE, "--global 384", {"values": values.ravel()})["values"], expected)
