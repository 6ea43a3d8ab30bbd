# Images with and without an interior, and remainders whose dividends wrap.
# RUN: %python %s %run
# RUN: %once %python %s hat run --target interp --arch sm_90
# VARIANTS: cpu, cpu-v3, aarch64, gpu
import numpy as np
from harness import INPUTS, assert_same, launch

random, source = np.random.default_rng(4), INPUTS / "interior.wsl"

for w, h in [(404, 13), (2, 1)]:
    image = random.integers(-99, 99, (h, w), np.int32)
    arguments = {"from": image, "to": np.zeros_like(image), "w": w, "h": h}
    x, y, expected = np.arange(w), np.arange(h)[:, None], np.zeros_like(image)
    for j, i in np.ndindex(3, 4):
        expected = 3 * expected + image[np.clip(y + j - 1, 0, h - 1), np.clip(x + i - 2, 1, w - 1)]
    assert_same(launch(source, f"--entry clamped --global {w + 3},{h + 1}", arguments)["to"], expected)
    expected = np.roll(image, 1, 1) + 3 * np.roll(image, -2, 1) + 5 * np.roll(image, 1, 0)
    assert_same(launch(source, "--entry periodic", arguments)["to"], expected)

table, side, other = random.integers(-99, 99, 256, np.int32), 2**31 - 77, 2**32 - 77
signed = np.fmod((np.arange(256) + side - 1).astype(np.int32), side)
unsigned = (np.arange(256) + other - 1).astype(np.uint32) % other
arguments = {"from": table, "to": np.zeros_like(table), "side": side, "other": other}
assert_same(launch(source, "--entry wrapping", arguments)["to"], table[signed & 255] + 3 * table[unsigned & 255])
