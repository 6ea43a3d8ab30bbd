# Tiled loops with no iteration, a partial tile and several tiles. Buffers end at the last element that is read.
# RUN: for kernel in product pairs window; do \
# RUN:   hat explain %S/Inputs/tiles.wsl --entry $kernel --arch sm_90 | FileCheck %s || exit 1; done
# RUN: %python %s hat run --target interp --arch sm_90
# RUN: %if amd-emulator %{ %emulate{gfx942} %python %s hat run --target hip %}
# RUN: %python %s hat run --target interp --arch gfx942 --widen 2,2 --unchecked
# CHECK: this loop reads from threadgroup tiles
import numpy as np
from harness import INPUTS, Array, assert_same, launch

SOURCE, rng = INPUTS / "tiles.wsl", np.random.default_rng(1)


def random(count: int) -> Array:
    return rng.integers(0, 2**32, max(count, 1), np.uint32)


for w, h, first, end, transposed in ((5, 3, 9, 2, False), (37, 9, 3, 38, False), (8, 67, 0, 16, True)):
    a, b, c = random(h * end), random(end * w), random(h * w).reshape(h, w)
    a_row, a_next = (1, h) if transposed else (end, 1)
    y, x = np.indices((h, w))
    expected = c
    for k in range(first, end):
        expected = 3 * expected + a[y * a_row + k * a_next] * b[k * w + x]
    sizes = {"w": w, "h": h, "first": first, "end": end, "a_row": a_row, "a_next": a_next, "b_next": w}
    result = launch(SOURCE, f"--entry product --global {w + 2},{h + 1}", {"a": a, "b": b, "c": c, **sizes})
    assert_same(result["c"], expected, f"product of {sizes}")

# The counter starts below zero, and ends at the top of its type.
for n, first, end in ((9, 4, 4), (33, -20, 281), (9, 2**31 - 41, 2**31 - 1)):
    a, i, expected = random(end - first), np.arange(n, dtype=np.uint32), np.zeros(n, np.uint32)
    for value in a[: end - first]:
        expected = 3 * expected + (value ^ i)
    result = launch(SOURCE, f"--entry pairs --global {n}", {"a": a, "c": i * 0, "first": first, "end": end})
    assert_same(result["c"], np.where(i % 7 == 0, 1, expected), f"pairs from {first} to {end}")

for n, count in ((3, 1), (261, 67)):
    a, taps, expected = random(n - 3 + count), random(count), np.zeros(n, np.uint32)
    for k in range(count):
        expected[2:] = 3 * expected[2:] + taps[k] * a[k : k + n - 2]
    result = launch(SOURCE, f"--entry window --global {n}", {"a": a, "taps": taps, "c": expected * 0, "count": count})
    assert_same(result["c"], expected, f"window of {count}")
