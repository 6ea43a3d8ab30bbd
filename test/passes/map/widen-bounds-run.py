# Loops with bounds for each work-item. Buffers end at the last element.
# RUN: %python %s %run
# RUN: exits 1 %run %S/Inputs/bounds.wsl --entry strided --global 128 --arg a=zeros:383 --arg sums=zeros:128 \
# RUN:   --arg n=384 | FileCheck %s --check-prefix=STRIDED
# RUN: exits 1 %run %S/Inputs/bounds.wsl --entry brightest --global 128 --arg image=zeros:389 --arg result=zeros:384 \
# RUN:   --arg width=999 --arg radius=2 | FileCheck %s --check-prefix=WINDOW
# STRIDED: index 383 is out of range for length 383 in work-item (127, 0, 0)
# WINDOW: index 389 is out of range for length 389 in work-item (127, 0, 0)
import numpy as np
from harness import INPUTS, assert_same, launch

SOURCE, rng = INPUTS / "bounds.wsl", np.random.default_rng(3)

a = rng.integers(0, 1000, 7 * 131 + 70, np.uint32)
sums = np.array([np.polyval(a[i::131], 3) for i in range(131)], np.uint32)
assert_same(launch(SOURCE, "--entry strided --global 131", {"a": a, "sums": sums * 0, "n": a.size})["sums"], sums)

first, end = 2**32 - 75, 2**32 - 70
counts = np.array([max((end + i) % 2**32 - (first + i) % 2**32, 0) for i in range(140)], np.uint32)
arguments = {"counts": counts + 9, "first": first, "end": end}
assert_same(launch(SOURCE, "--entry shifted --global 140", arguments)["counts"], counts)

for width, radius in ((301, 3), (70, 90)):
    image = rng.integers(0, 256, (width, 3), np.uint8)
    most = np.array([image[max(x - radius, 0) : x + radius + 1].max(axis=0) for x in range(width)])
    arguments = {"image": image, "result": image * 0, "width": width, "radius": radius}
    assert_same(launch(SOURCE, f"--entry brightest --global {width}", arguments)["result"], most)

# With one buffer for both, each iteration reads what the last one stored.
a = rng.integers(0, 1000, 40 * 13 - 5, np.uint32)
running = np.concatenate([np.cumsum(a[start : start + 13], dtype=np.uint32) for start in range(0, a.size, 13)])
assert_same(
    launch(SOURCE, "--entry chunks --global 40", {"a": a, "b": "same:a", "length": 13, "n": a.size})["a"], running
)
