# RUN: %python %s %t
"""What a user's pass leaves after `hat-to-llvm` is compiled, or else refused with an error that says why."""

import re
import subprocess
import sys
from pathlib import Path

from harness import EXAMPLES, output_of

path = Path(f"{sys.argv[1]}.mlir")
PIPELINES = {"x86-64-v3": "cpu", "sm_90": "nvptx", "gfx942": "amdgpu"}
converted = {
    arch: output_of(
        "hat-opt", EXAMPLES / "squares.mlir", f"--hat-{name}-pipeline=arch={arch}", f"--hat-to-llvm=arch={arch}"
    )
    for arch, name in PIPELINES.items()
}


def compile_changed(arch: str, pattern: str, replacement: str) -> subprocess.CompletedProcess[str]:
    text, count = re.subn(pattern, replacement, converted[arch], count=1)
    assert count, pattern
    path.write_text(text)
    command = ["hat", "compile", path, "--arch", arch, "--emit", "asm"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def refused(arch: str, pattern: str, replacement: str, message: str) -> None:
    run = compile_changed(arch, pattern, replacement)
    assert run.returncode == 1 and re.search(f"error: .*{message}", run.stderr), (replacement, run)
    assert "LLVM ERROR" not in run.stderr and "internal error" not in run.stderr, run


def inserted(ops: str) -> tuple[str, str]:
    return r"llvm\.func .*\n", rf"\g<0>{ops}\n"


CPU = "x86-64-v3"
refused(CPU, "hat.interface", "other.interface", "has lost `hat.interface`")
refused(CPU, r"scratch_bytes = 0 : i64, ", "", "damaged: `scratch_bytes` is missing")
refused(CPU, "scratch_bytes = 0", "scratch_bytes = -1", "damaged: in `scratch_bytes`, expected a count")
refused(CPU, "once = false", "once = false, twice = true", "damaged: in `contract`, `twice` is unknown")
refused(CPU, '"I32"', '"I33"', "damaged: in `contract`, in `params`, in `kind`, in `array`, expected one of")
refused(CPU, r"width = \[\d+", "width = [0", "damaged: cannot widen by 0")
refused(CPU, r"accumulators = \[", '\\g<0>{combination = "Add", param = 9}', "damaged: one of its `accumulators`")
refused(CPU, f'arch = "{CPU}"', 'arch = "sm_90"', f"converted for sm_90, so it cannot be for {CPU}")
refused("sm_90", r"block = \[\d+", "block = [3", "damaged: its `block` does not follow")

refused(CPU, "@hat_", "@other_", "no longer exports its entry")
refused(CPU, "llvm.func @hat_", "llvm.func internal @hat_", "no longer exports its entry")
refused("sm_90", "nvvm.kernel, ", "", "has lost its attribute `nvvm.kernel`")
refused(CPU, *inserted("%one = arith.constant 1 : i32"), "`arith.constant` is left after `hat-to-llvm`")
refused("gfx942", *inserted("nvvm.barrier0"), "gfx942 takes only `llvm` and `rocdl` ops")
refused(CPU, *inserted('llvm.call_intrinsic "llvm.none"() : () -> ()'), "could not find LLVM intrinsic")

# LLVM gives up on the first kind at once, and reports the second when it has gone on to the end.
for arch in (CPU, "sm_90"):
    refused(arch, *inserted('llvm.call_intrinsic "llvm.amdgcn.s.barrier"() : () -> ()'), "LLVM failed: Cannot select")
refused(CPU, *inserted('llvm.inline_asm has_side_effects "no_such_op", "" : () -> ()'), "LLVM failed: .*no_such_op")

assert "membar.sys" in compile_changed("sm_90", *inserted("nvvm.memory.barrier #nvvm.mem_scope<sys>")).stdout
