# RUN: %python %s %run
# VARIANTS: interp, cpu, cuda
"""Products on matrix units, of small whole numbers, for which every order gives the same bits."""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import INPUTS, assert_same, launch, output_of

SOURCE, random = INPUTS / "products.wsl", np.random.default_rng(6)
# The interpreter runs what the passes make of the kernel. Code for sm_80 runs on any later GPU, with `mma.sync`.
ARCHES = {"interp": ["sm_80", "sm_90"], "cpu": [None], "cuda": ["sm_80", None]}[sys.argv[4]]


def run(options, arguments, arch):
    options = f"{options} --fp tensor" + (f" --arch {arch}" if arch else "")
    if "interp" not in sys.argv:
        return launch(SOURCE, options, arguments)["c"]
    compiling = options.partition("--global")[0].split() + ["--fp", "tensor", "--arch", arch]
    with tempfile.TemporaryDirectory() as folder:
        output_of("hat", "compile", SOURCE, *compiling, "--emit", "asm", "-o", f"{folder}/out", "--dump-dir", folder)
        mapped = next(Path(folder).rglob("*hat-map-products*"))
        assert "hat.multiply_tiles" in mapped.read_text()
        command = ["hat", "run", "--target", "interp", "--pipeline", "cse"]
        return launch(mapped, "--global" + options.partition("--global")[2].partition("--fp")[0], arguments, command)[
            "c"
        ]


def stored(matrix, by_rows, slack, entry):
    """What lies between the rows would spoil any sum that it got into."""
    rows = matrix if by_rows else matrix.T
    padded = np.pad(rows.astype(np.float32), [(0, 0), (0, slack)], constant_values=np.nan if entry == "bfloats" else 99)
    flat = padded.ravel()[: padded.size - slack]
    return (flat.view(np.uint32) >> 16).astype(np.uint16) if entry == "bfloats" else flat.astype(matrix.dtype)


# Aligned rows with an uneven end, rows at every alignment, and more tiles than there are stages.
SHAPES = [
    (70, 134, 78, 2, "64x64"),
    (33, 67, 133, 0, "128x128"),
    (64, 64, 400, 0, "64x64"),
    (17, 264, 72, 0, "256x128"),
    (35, 41, 393, 0, "256x128"),
]
layouts = list(itertools.product(["bfloats", "bytes"], [True, False], [True, False]))
for (number, (entry, a_by_rows, b_by_rows)), (turn, arch) in itertools.product(enumerate(layouts), enumerate(ARCHES)):
    for m, n, depth, slack, group in [
        SHAPES[(number + 2 * turn + more) % 5] for more in range(1 + ("cuda" in sys.argv))
    ]:
        reach = 5 if entry == "bfloats" else 128
        a, b = random.integers(-reach, reach, (m, depth), np.int8), random.integers(0, 2 * reach, (depth, n), np.uint8)
        c = random.integers(-9, 9, (m, n)).astype(np.float32 if entry == "bfloats" else np.int32)
        options = f"--entry {entry} --define A_BY_ROWS={a_by_rows} --define B_BY_ROWS={b_by_rows}"
        options = options.replace("True", "true").replace("False", "false")
        options += "" if "cpu" in sys.argv else f" --schedule matrix=on,group={group}"
        arguments = {"a": stored(a, a_by_rows, slack, entry), "b": stored(b, b_by_rows, slack, entry), "c": c}
        found = run(
            f"{options} --global {n + 3},{m + 1}", arguments | {"m": m, "n": n, "depth": depth, "slack": slack}, arch
        )
        expected = c + 2 * (a.astype(np.int32) @ b + np.arange(m)[:, None])
        assert_same(found, expected.astype(c.dtype), f"{options} for {arch}")

a, b = random.integers(-5, 5, (2, 20, 90, 2)).astype(np.float16), random.integers(-5, 5, (90, 40)).astype(np.float16)
expected = np.pad(np.maximum(a[:, :, 7:, 0].astype(np.float32) @ b[7:], 0), [(0, 0), (0, 0), (3, 0)])
for arch in ARCHES:
    arguments = {"a": a.ravel(), "b": b.ravel(), "c": 0 * expected, "first": 7, "depth": 90}
    assert_same(run("--entry halves --global 43,20,2", arguments, arch), expected, f"halves for {arch}")

words = [
    "--arg=a=zeros:4000",
    "--arg=b=zeros:3999",
    "--arg=c=zeros:1600",
    "--arg=m=40",
    "--arg=n=40",
    "--arg=depth=100",
]
command = [*sys.argv[1:], SOURCE, "--entry=bytes", "--global=40,40", "--arg=slack=0", *words]
assert (
    "index 3999 is out of range for length 3999 in work-item (39, "
    in subprocess.run(command, capture_output=True, text=True).stderr
)
