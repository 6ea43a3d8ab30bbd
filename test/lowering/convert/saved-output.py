# RUN: %python %s %t
"""The pass's output, saved as text and read again, gives the same assembly."""

import sys
from pathlib import Path

from harness import EXAMPLES, output_of

saved = Path(f"{sys.argv[1]}.mlir")
PIPELINES = {"x86-64-v4": "cpu", "aarch64": "cpu", "sm_90": "nvptx", "gfx942": "amdgpu"}

for name in ("histogram.wsl", "reduction.wsl", "view2d.mlir", "bf16.wsl", "nbody.wsl"):
    for arch, pipeline in PIPELINES.items():
        passes = f"hat-{pipeline}-pipeline{{arch={arch}}},hat-to-llvm{{arch={arch}}}"
        source = [EXAMPLES / name, "--arch", arch, "--pipeline", passes]
        saved.write_text(output_of("hat", "compile", *source, "--after", "hat-to-llvm"))
        assert "#hat.stage<llvm>" in saved.read_text()
        code = output_of("hat", "compile", *source, "--emit", "asm")
        assert output_of("hat", "compile", saved, "--emit", "asm") == code, (name, arch)
