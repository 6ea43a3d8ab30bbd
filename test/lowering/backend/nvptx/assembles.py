# RUN: %python %s %t
# REQUIRES: ptxas
"""NVIDIA's assembler accepts our PTX: each example for every architecture, others for the oldest or a new one."""

import re
import sys
from pathlib import Path

from harness import output_of
from kernels import example_files, execution_files, kernels_of

ptx = Path(f"{sys.argv[1]}.ptx")
ARCHITECTURES = ["sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"]
jobs = [(kernel, arch) for kernel in kernels_of(example_files()) for arch in ARCHITECTURES]
for position, kernel in enumerate(kernels_of(execution_files())):
    # The two differ in their instructions for bf16.
    both, pair = "bfloat" in kernel[0].read_text(), ("sm_75", ARCHITECTURES[-1 - position % 3])
    jobs += [(kernel, arch) for arch in (pair if both else [pair[position % 2]])]

for (file, entry), arch in jobs:
    output_of("hat", "compile", file, "--entry", entry, "--target", "cuda", "--arch", arch, "--emit", "asm", "-o", ptx)
    text = ptx.read_text()
    assert f".target {arch}" in text
    assert re.search(r"\.(maxntid|reqntid) ", text), "without a block size, a large group may lack registers"
    assert ".extern .func" not in text, "the kernel needs a library"
    assert not re.search(r"^\s*trap;", text, re.MULTILINE), "a trap would spoil the CUDA context"
    assert not re.search(r"\.(approx|ftz)\b", text), "an inexact instruction gives other bits than the CPU"
    assert not re.search(r"\s(add|sub|mul)\.f32", text), "without a rounding mode, the assembler may fuse it"
    output_of("ptxas", f"--gpu-name={arch}", ptx, "-o", ptx.with_suffix(".cubin"))
