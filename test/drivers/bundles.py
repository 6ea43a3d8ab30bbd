# RUN: %python %s %t
# REQUIRES: x86_64
"""Bundles run without compiling, and a wrong one is a clear error."""

import os
from pathlib import Path

from commands import KERNELS, enter_folder, hat
from harness import EXAMPLES, ROOT, documented_commands

enter_folder()
os.environ["CUDA_VISIBLE_DEVICES"] = ""

hat("compile", KERNELS, "--emit=bundle", "--target=cpu,cuda", "--arch=x86-64,native,aarch64", "-o", "all.hat")
add = ["--entry=add", "--arg=in=iota:3", "--arg=n=5", "--print=out"]
for output in ["zeros:3", "same:in"]:
    assert hat("run", "all.hat", *add, f"--arg=out={output}").stdout == "5 6 7\n"
add.append("--arg=out=zeros:3")
assert hat("run", "all.hat", *add, "--arch=x86-64").stdout == "5 6 7\n"
assert "median" in hat("bench", "all.hat", *add).stdout
hat("run", "all.hat", *add, "--global=4", status=1, says="kernels.mlir:")
hat("run", "all.hat", status=1, says="use --entry: add, bodies")
hat("run", "all.hat", "--entry=nope", status=1, says="no kernel named `nope`")
hat("run", "all.hat", *add, "--arch=aarch64", status=1, says="this processor is x86_64")
hat("run", "all.hat", *add, "--arch=sm_80", status=1, says="only for cuda (sm_80), but the cuda target is not usable")
hat("run", "all.hat", *add, "--target=interp", status=1, says="interpreter")
hat("run", "all.hat", *add, "--widen=1", status=2, says="already compiled")
hat("compile", "all.hat", status=1, says="is a bundle")

good = Path("all.hat").read_bytes()
for contents, problem in [
    (good[:-1], "truncated"),
    (good[:-9] + bytes([good[-9] ^ 1]) + good[-8:], "checksum"),
    (good[:8] + b"\5" + good[9:], "version 5, newer"),
]:
    Path("bad.hat").write_bytes(contents)
    hat("run", "bad.hat", *add, status=1, says=problem)

# The runtime's own loader links constants, and the library calls of the oldest processors.
for example in [EXAMPLES / "black_scholes.mlir", EXAMPLES / "sincos.mlir", EXAMPLES / "reduction.mlir"]:
    options = documented_commands(example)[0].split()[3:]
    hat("compile", example, "--emit=bundle", "--arch=x86-64", "-o", "old.hat")
    assert hat("run", "old.hat", *options).stdout == hat("run", example, *options).stdout

# What the first release wrote must always open.
for fixture in ["version-1.hat", "version-1.mlir"]:
    path = ROOT / "runtime/tests/fixtures" / fixture
    assert hat("run", path, "--entry=squares", "--arg=0=iota:4", "--print=0").stdout == "0 1 4 9\n"
    sums = ["--entry=sums", "--arg=grid=iota:8", "--arg=grid.scale=2", "--arg=out=zeros:2", "--print=out"]
    assert hat("run", path, *sums).stdout == "12 44\n"
