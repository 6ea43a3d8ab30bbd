# RUN: %python %s %t
"""Large buffers are in memory once: as they are read, generated, restored and saved."""

import os

import numpy as np
from commands import KERNELS, enter_folder, hat

enter_folder()
LARGE = 20 << 20
ADD = [str(KERNELS), "--entry=add", "--target=cpu", "--arg=out=same:in", "--arg=n=1"]


def peak_bytes(*words: str) -> int:
    _, status, usage = os.wait4(os.posix_spawnp("hat", ["hat", *words], os.environ), 0)
    assert status == 0, words
    return usage.ru_maxrss << 10


base = peak_bytes("bench", *ADD, "--arg=in=iota:4")
for words in [["run", f"--arg=in=iota:{LARGE}"], ["run", "--arg=in=a.npy"], ["bench", "--runs=2", "--arg=in=a.npy"]]:
    copies = (peak_bytes(*words, *ADD, "--out=out=a.npy") - base) / (4 * LARGE)
    assert 0.75 < copies < 1.25, (words, copies)

# Without a folder for temporary files, the copy is in memory.
os.environ["TMPDIR"] = "missing"
hat("bench", *ADD, "--runs=2", "--arg=in=a.npy", "--out=out=a.npy", says="`in` is in memory twice")
assert np.array_equal(np.load("a.npy"), np.arange(4, LARGE + 4, dtype=np.int32))
os.remove("a.npy")
