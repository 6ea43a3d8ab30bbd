# RUN: %python %s %root/utils/bench/kernels.wsl
"""The passes that make the benchmarks fast on NVIDIA's GPUs give wide accesses and no spills on AMD's."""

import re
import sys

from harness import output_of

WIDE_LOAD = r"global_load_(dwordx4|b128)"
EXPECTED = {
    "square": WIDE_LOAD,
    "bf16_mul_add": WIDE_LOAD,
    "life": WIDE_LOAD,
    "mandel": r"v_(pk_)?fma",
    "black_scholes": WIDE_LOAD,
    "reduce": WIDE_LOAD,
    "matmul_naive": r"ds_(read|load)_b128",
    "matmul_tiled": r"ds_(read|load)_b128",
}

for arch in ("gfx90a", "gfx942", "gfx1100"):
    for kernel, instruction in EXPECTED.items():
        flags = ["--entry", kernel, "--arch", arch, "--unchecked", "--fp", "contract", "--emit", "asm"]
        code = output_of("hat", "compile", sys.argv[1], *flags)
        counts = {
            key: int(count) for key, count in re.findall(r"\.(\w+_count|private_segment_fixed_size): +(\d+)", code)
        }
        assert re.search(instruction, code), f"{kernel} on {arch} has no {instruction}"
        assert counts["vgpr_spill_count"] == counts["private_segment_fixed_size"] == 0, (kernel, arch, counts)
        assert counts["vgpr_count"] <= 256, (kernel, arch, counts)
