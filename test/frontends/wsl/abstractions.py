# RUN: %python %s
"""Operators, accessors, slices and matrices get the schedule of the plain loop."""

import re

from harness import EXAMPLES, output_of

KERNELS = EXAMPLES.parent / "utils/bench/abstractions/kernels.wsl"
names = re.findall(r"compute void (\w+)_plain", KERNELS.read_text())
assert len(names) >= 5

for name in names:
    for arch in ["sm_90", "x86-64-v4"]:
        plain, other = (
            re.findall("schedule: .*", output_of("hat", "explain", KERNELS, "--entry", entry, "--arch", arch))
            for entry in [f"{name}_plain", name]
        )
        assert plain and plain == other, (name, arch, plain, other)
