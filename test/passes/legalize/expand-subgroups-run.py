# RUN: %python %s %run
# VARIANTS: interp, gpu
"""A subgroup that is spread over a GPU's threads gives the same bits at every width."""

import sys

import numpy as np
from harness import ROOT, assert_same, launch, output_of

SOURCE = ROOT / "test/execution/semantics/Inputs/subgroups.wsl"
random = np.random.default_rng(4)
arguments = {
    "x": random.normal(size=256).astype(np.float32),
    "n": random.integers(-(2**63), 2**63, 256, np.int64),
    "floats": np.zeros(7 * 256, np.float32),
    "longs": np.zeros(10 * 256, np.int64),
    "halves": np.zeros((256, 2), np.float16),
}
apart = {"values": random.integers(0, 300, 256, np.int32), "totals": np.zeros(4, np.int32)}
for entry, given in [("declared", arguments), ("apart", apart)]:
    options = f"--entry {entry} --global 256"
    expected = launch(SOURCE, options, given, ["hat", "run", "--target", "interp"])
    for width in (1, 2, 8):
        if "interp" in sys.argv:
            words = [f"--arg={name}=random:{len(value)}" for name, value in given.items()]
            output_of(
                "hat", "blame", SOURCE, "--target=interp", "--arch=sm_90", f"--widen={width}", *options.split(), *words
            )
            continue
        for name, value in launch(SOURCE, f"{options} --widen {width}", given).items():
            assert_same(value, expected[name], f"{name} at width {width}")
