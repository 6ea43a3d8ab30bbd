# Code for bf16 and f16 uses the instructions that are right, none that are wrong, and no helper of a C run-time.
# RUN: %python %s %t.wsl

import re
import sys
from pathlib import Path

from harness import INPUTS, output_of

source = Path(sys.argv[1])


def assembly(wsl_type: str, entry: str, target: str, arch: str, *options: str) -> str:
    source.write_text(f"typedef Half = {wsl_type};\n" + (INPUTS / "halves.wsl").read_text())
    return output_of(
        "hat", "compile", source, "--entry", entry, "--target", target, "--arch", arch, "--emit", "asm", *options
    )


def assert_absent(pattern: str, text: str) -> None:
    assert not (found := re.findall(pattern, text)), found


for wsl_type in ("bfloat", "half"):
    for entry in ("convert", "widen", "arithmetic", "choose"):
        for arch in ("x86-64", "x86-64-v3", "aarch64"):
            for options in ([], ["--widen", "1"]):
                assert_absent(r"__(?:trunc|extend|gnu_|float|fix)\w+", assembly(wsl_type, entry, "cpu", arch, *options))

assert "vcvtps2ph" in assembly("half", "arithmetic", "cpu", "x86-64-v3")
assert re.search(r"add\.rn\.bf16", assembly("bfloat", "arithmetic", "cuda", "sm_90"))
assert re.search(r"cvt\.rn\.bf16(x2)?\.f32", assembly("bfloat", "convert", "cuda", "sm_80"))
assert_absent(r"\.bf16\w*", assembly("bfloat", "arithmetic", "cuda", "sm_75"))

# These would narrow `-1.0 * 0.0` to +0.
for arch in ("gfx90a", "gfx942", "gfx1100"):
    assert_absent(r"v_(?:fma|mad)_mix(?:lo|hi)\w+", assembly("half", "convert", "hip", arch))

# Halves round after every operation, also where f32 may fuse.
fused = assembly("bfloat", "multiply_add", "cuda", "sm_90", "--fp", "contract")
assert "mul.rn.bf16" in fused and "add.rn.bf16" in fused, fused
