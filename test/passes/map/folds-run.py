# RUN: %python %s %run
# VARIANTS: interp, gpu
"""Spread and batched loops give the bits of the source, without races, on awkward sizes and with faults."""

import subprocess

import numpy as np
from harness import INPUTS, assert_same, gpu_command, launch, output_of

SOURCE, TARGET = INPUTS / "folds.wsl", gpu_command()[2:]
CREWS = ("crew=256", "crew=64 group=64 tile=8", "crew=32 group=4 tile=64")


def options(entry, n, m, schedule, short=0):
    sizes = {"a": f"random:{n * m - short}", "x": f"random:{m + 1}:1", "y": f"random:{n * m + n}:2", "n": n, "m": m}
    arguments = [word for name, value in sizes.items() for word in ("--arg", f"{name}={value}")]
    return [SOURCE, "--entry", entry, "--global", n + 3, "--schedule", schedule, *TARGET, *arguments]


for entry in ("rows", "columns", "softmax", "running", "gathered", "causal", "recurrence", "turned"):
    for schedule, (n, m) in zip((*CREWS, CREWS[0]), ((37, 150), (70, 17), (9, 128), (33, 5)), strict=True):
        assert "gives the same result" in output_of("hat", "blame", *options(entry, n, m, schedule))
for entry, batch in ("ragged", 4), ("ragged", 3), ("gathered", 8), ("heavy", 3), ("heavy", 16):
    schedule = f"crew=none batch={batch}"
    assert "in flight together" in output_of("hat", "explain", *options(entry, 21, 14, schedule))
    assert "gives the same result" in output_of("hat", "blame", *options(entry, 21, 14, schedule))

# A failed check of an owner, before its loop, and one of a crew member, which names the work-item that it works for.
assert "faults" in output_of("hat", "blame", *options("softmax", 37, 150, CREWS[0], short=1))
a = np.zeros((40, 50), np.float32)
a[33, 41] = 2
listed = f"a={a.ravel().tolist()}"
words = ["--entry", "gathered", "--global", "40", "--schedule", CREWS[0], "--arg", listed, *TARGET]
words += ["--arg", "x=zeros:50", "--arg", "y=zeros:40", "--arg", "n=40", "--arg", "m=50"]
failed = subprocess.run(["hat", "run", SOURCE, *words], capture_output=True, text=True, check=False)
assert "index 100 is out of range for length 50 in work-item (33, 0, 0)" in failed.stderr, failed.stderr

# The order is that of the source. With one buffer for two parameters the schedule gives way.
a, x = np.random.default_rng(0).random((2, 45, 300), np.float32)
command = ["hat", "run", *TARGET, "--schedule", CREWS[0]]
arguments = {"a": a, "x": x[0], "y": np.zeros(45, np.float32), "n": 45, "m": 300}
assert_same(launch(SOURCE, "--entry rows --global 45", arguments, command)["y"], (a * x[0]).cumsum(1)[:, -1].copy())
arguments = {"a": a[:1], "x": x[0], "y": "same:a", "n": 1, "m": 300}
result = launch(SOURCE, "--entry gathered --global 1", arguments, command)["a"]
assert_same(result[0, :1], x[0][(a[0] * np.float32(300)).astype(int)].cumsum()[-1:])
