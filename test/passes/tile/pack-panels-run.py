# Loops that are empty, that start late and that outgrow the panel, in launches that end inside a group.
# RUN: exits 1 %run %S/Inputs/panels.wsl --entry scaled --global 45,8 --arg a=zeros:80 --arg b=zeros:450 \
# RUN:   --arg c=zeros:359 --arg alpha=2 --arg first=0 --arg depth=10 --arg columns=45 | FileCheck %s
# CHECK: index 359 is out of range for length 359 in work-item (44, 7, 0)
# RUN: %python %s %run
# VARIANTS: cpu, cpu-v3
import sys

import numpy as np
from harness import INPUTS, assert_same, launch, output_of

random, source = np.random.default_rng(2), INPUTS / "panels.wsl"

for entry in ("product", "transposed"):
    assert "through a panel" in output_of("hat", "explain", source, "--entry", entry, *sys.argv[3:])

for columns, rows, planes, first, depth in [(70, 150, 2, 3, 41), (32, 16, 1, 9, 5), (33, 25, 1, 0, 20011)]:
    a, b = random.integers(-9, 9, (rows, depth), np.int32), random.integers(-9, 9, (planes, depth, columns), np.int32)
    arguments = {"a": a, "b": b, "c": np.ones((planes, rows, columns), np.int32), "first": first, "depth": depth}
    result = launch(source, f"--entry product --global {columns},{rows},{planes}", arguments)
    assert_same(result["c"], a[:, first:] @ b[:, first:])

for columns, rows, depth in [(70, 150, 43), (32, 40, 17003)]:
    a, b = random.integers(-9, 9, (rows, depth), np.int32), random.integers(-9, 9, (columns, depth), np.int16)
    arguments = {"a": a, "b": b, "c": np.zeros((rows, columns), np.int32), "depth": depth}
    expected = a @ b.T
    expected[:11] = 0
    assert_same(launch(source, f"--entry transposed --global {columns},{rows}", arguments)["c"], expected)

# Strips that end inside a vector, and last tiles of a launch that is exact or reaches past the guard.
for entry, layout in (("scaled", np.asarray), ("scaled_transposed", np.transpose)):
    assert "for a strip" in output_of("hat", "explain", source, "--entry", entry, *sys.argv[3:])
    for columns, beyond, rows, first, depth in [(45, 0, 19, 3, 531), (45, 0, 1, 0, 40), (77, 2, 9, 0, 7)]:
        a, b = random.integers(-9, 9, (rows, depth), np.int16), random.integers(-9, 9, (depth, columns), np.int32)
        arguments = {"a": a, "b": layout(b).copy(), "c": np.ones((rows, columns), np.int32), "alpha": 5}
        arguments |= {"first": first, "depth": depth, "columns": columns}
        result = launch(source, f"--entry {entry} --global {columns + beyond},{rows}", arguments)
        assert_same(result["c"], 1 + 5 * a[:, first:] @ b[first:])
