# RUN: %python %s
"""Any passes in any order give IR that verifies, or a located error. Usage: passes-in-any-order.py [SEED [COUNT]]"""

import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import output_of
from kernels import example_files, execution_files, kernels_of

seed, count = (int(word) for word in [*sys.argv[1:], *["0", "200"][len(sys.argv) - 1 :]])
choice = random.Random(seed)
ours = sorted(set(re.findall(r"^\s+--(hat-[a-z0-9-]+)\s+-", output_of("hat-opt", "--help"), re.MULTILINE)))
assert "hat-inline" in ours and "hat-widen" in ours, ours
passes = [
    *ours,
    "hat-widen{x=4}",
    "hat-widen{x=8 y=2}",
    "canonicalize",
    "cse",
    "loop-invariant-code-motion",
    "inline",
    "sccp",
]
kernels = kernels_of(example_files() + execution_files())
failures = []


def pipeline_of(file: Path, entry: str) -> list[str]:
    target = choice.choice(["cpu", "cuda", "hip"])
    printed = output_of("hat", "compile", file, "--entry", entry, "--target", target, "--print-pipeline")
    return re.findall(r"[\w-]+(?:\{[^}]*\})?", printed.strip().removeprefix("builtin.module("))


with tempfile.TemporaryDirectory() as folder:
    for _ in range(count):
        file, entry = choice.choice(kernels)
        source = file if file.suffix == ".mlir" else Path(folder, f"{file.stem}.mlir")
        if not source.exists():
            output_of("hat", "compile", file, "--emit", "mlir", "-o", source)
        # A start of the real pipeline takes the IR to a level at which the later passes have work to do.
        real = pipeline_of(file, entry)
        chosen = real[: choice.randrange(len(real) + 1)] + choice.choices(passes + real, k=choice.randint(1, 5))
        command = ["hat-opt", str(source), f"--pass-pipeline=builtin.module({','.join(chosen)})", "-o", "/dev/null"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        refused = result.returncode == 1 and re.search(r":\d+:\d+: error: ", result.stderr)
        # A failure of the verifier after a pass reads `error: 'dialect.op' op ...`.
        broken = re.search(r"panic|internal error|does not dominate|error: '[\w.]+' op ", result.stderr)
        if broken or not (result.returncode == 0 or refused):
            failures.append(f"{file}\n{shlex.join(command)}\nexit status {result.returncode}\n{result.stderr[:600]}")

if failures:
    sys.exit("\n".join([*failures, f"error: {len(failures)} of {count} pipelines failed"]))
