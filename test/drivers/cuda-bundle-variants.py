# REQUIRES: cuda
# RUN: %python %s %t
"""A bundle has code for few work-items and for many, and both give the bits of the source's order."""

import sys
from pathlib import Path

import numpy as np
from harness import assert_same, launch, output_of

source, bundle = Path(sys.argv[1] + ".wsl"), Path(sys.argv[1] + ".hat")
source.write_text("""
compute void columns(device float[] a, device float[] sums, uint rows) {
    float sum = 0;
    for (uint k = 0; k < rows; k++)
        sum += a[k * gsx() + gix()];
    sums[gix()] = sum;
}""")
output_of("hat", "compile", source, "--target", "cuda", "--emit", "bundle", "-o", bundle)
for columns in (100, 100_003):
    a = np.random.default_rng(1).random((37, columns), np.float32)
    arguments = {"a": a.ravel(), "sums": np.zeros(columns, np.float32)}
    sums = launch(bundle, f"--global {columns} --arg rows=37", arguments, ["hat", "run", "--target", "cuda"])["sums"]
    assert_same(sums, np.add.accumulate(a)[-1], f"{columns} columns")
