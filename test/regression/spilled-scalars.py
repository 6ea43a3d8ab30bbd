# RUN: %python %s %run
# VARIANTS: gpu
"""More masks than an AMD GPU has scalar registers. LLVM overwrote the register that it spilled them to."""

import numpy as np
from harness import assert_same, launch, saved

SOURCE = saved("""
[numthreads(32, 1, 1)]
compute void window(uint w, uint h, device float[] to, device float[] taps, device float[] from) {
    uint x = gix() % w;
    uint y = gix() / w;
    uint first = bix() * 32 + lix();
    float sum = 0;
    for (int v = -3; v <= 3; v++)
        for (int u = -3; u <= 3; u++)
            if (int(x) + u >= 0 && int(x) + u < int(w) && int(y) + v >= 0 && int(y) + v < int(h))
                sum += from[(int(y) + v) * int(w) + int(x) + u] * taps[u + 3];
    to[gix()] = sum;
}
""")

random = np.random.default_rng(0)
image, taps = np.float32(random.integers(-9, 10, (23, 10))), np.float32(random.integers(-9, 10, 16))
expected = (np.lib.stride_tricks.sliding_window_view(np.pad(image, 3), (7, 7)) * taps[:7]).sum((2, 3)) + 0
arguments = {"w": 10, "h": 23, "to": np.zeros(224, np.float32), "taps": taps, "from": image}
assert_same(launch(SOURCE, "--widen 4,1 --global 224", arguments)["to"], expected.ravel()[:224])
