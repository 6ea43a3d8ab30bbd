# RUN: %python %s %run
# VARIANTS: interp, gpu
"""Groups that accumulate into copies give what the atomics of the source give."""

import subprocess

import numpy as np
from harness import assert_same, gpu_command, launch, saved

SOURCE = saved("""
compute void kernel(device int[] values, device int[] counts, device int[] least, uint w, uint h) {
    if (gix() >= w || giy() >= h)
        return;
    int value = values[giy() * w + gix()];
    InterlockedAdd(&counts[value], 1);
    InterlockedMin(&least[value % 5], value - int(gix()));
}
""")
COMMAND = gpu_command()

for w, h, length, schedule in ((71, 37, 256, "bins=256"), (5003, 1, 2048, "width=8"), (9, 3, 2049, "width=1")):
    values = np.random.default_rng(w).integers(0, length, (h, w), dtype=np.int32)
    counts, least = np.arange(length, dtype=np.int32), np.full(5, 7, np.int32)
    arguments = {"values": values, "counts": counts, "least": least, "w": w, "h": h}
    result = launch(SOURCE, f"--global {w + 2},{h} --schedule {schedule}", arguments, COMMAND)
    np.add.at(counts, values, 1)
    np.minimum.at(least, values % 5, values - np.arange(w, dtype=np.int32))
    assert_same(result["counts"], counts)
    assert_same(result["least"], least)

words = ["--global", "3", "--arg", "values=[1,9,2]", "--arg", "least=zeros:5", "--arg", "w=3", "--arg", "h=1"]
failed = subprocess.run(
    [*COMMAND, SOURCE, *words, "--arg", "counts=zeros:9"], capture_output=True, text=True, check=False
)
assert "index 9 is out of range for length 9 in work-item (1, 0, 0)" in failed.stderr, failed.stderr

# With one buffer for both, the kinds of atomics meet, and there are no copies.
arguments = {"values": np.int32([6, 6]), "counts": np.full(7, 9, np.int32), "least": "same:counts", "w": 2, "h": 1}
assert_same(launch(SOURCE, "--global 2 --schedule bins=64", arguments, COMMAND)["counts"], [9, 5, 9, 9, 9, 9, 11])
