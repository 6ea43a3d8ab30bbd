# RUN: %python %s %run
# RUN: %once %python %s hat run --target interp --arch x86-64-v4
# VARIANTS: cpu, cpu-v3
"""Tables and windows of each element size, at both ends of their arrays, under masks, aliased, and with a fault."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from harness import assert_same, launch, saved

SOURCE = """
const T[5] SMALL = {1, 2, 4, 8, 16};
compute void windows(device T[] a, device uchar[] keys, device T[] out, int last, float scale) {
    int i = int(gix()), n = int(gsx()), key = int(keys[i]);
    out[i] = a[key];
    out[n + i] = a[last - (key & 31)];
    out[2 * n + i] = a[key % 7 * 3 + 2];
    out[3 * n + i] = a[i / 3];
    out[4 * n + i] = a[last - i / 2];
    out[5 * n + i] = a[int(float(i) * scale)];
    out[6 * n + i] = SMALL[key % 5];
    if (key % 4 != 0 && i >= 5)
        out[7 * n + i] = a[(i - 5) / 4 * 2];
}
"""
rng, items = np.random.default_rng(8), np.arange(203)
keys = rng.integers(0, 256, len(items))
keys[:2] = 0, 255
cases = [
    ("uchar", np.uint8, "", 0.75),
    ("uchar", np.uint8, "--widen 8", 4.25),
    ("short", np.int16, "--widen 64", 1.0),
    ("half", np.float16, "--widen 16 --unchecked", 2.5),
    ("float", np.float32, "--widen 16", 4.25),
    ("double", np.float64, "--widen 32", 0.125),
]
for name, dtype, flags, scale in cases:
    a = rng.integers(0, 256, max(256, int(202 * scale) + 1)).astype(dtype)
    last, is_taken = len(a) - 1, (keys % 4 != 0) & (items >= 5)
    places = [keys, last - (keys & 31), keys % 7 * 3 + 2, items // 3, last - items // 2, (items * scale).astype(int)]
    rows = [*(a[at] for at in places), 1 << keys % 5, np.where(is_taken, a[(items - 5) // 4 * 2], 0)]
    expected = np.array(rows).astype(dtype)
    arguments = {"a": a, "keys": keys.astype(np.uint8), "out": expected * 0, "last": last, "scale": scale}
    result = launch(saved(f"typedef T = {name};{SOURCE}"), f"--global {len(items)} {flags}", arguments)
    assert_same(result["out"], expected, f"{name} {flags}")

# A table may be shorter than its keys' type allows.
FILE, table, few = Path(__file__).with_name("windows.wsl"), np.arange(100, 200, dtype=np.uint8), keys.astype("u1") % 100
for out in few * 0, "same:keys":
    result = launch(FILE, f"--entry look_up --global {len(few)}", {"table": table, "keys": few, "out": out})
    assert_same(result.get("out", result["keys"]), table[few])

words = ["--entry=look_up", "--global=101", "--arg=table=iota:100", "--arg=keys=iota:101", "--arg=out=zeros:101"]
failed = subprocess.run([*sys.argv[1:], FILE, *words], capture_output=True, text=True, check=False)
assert "index 100 is out of range for length 100" in failed.stderr, failed.stderr
