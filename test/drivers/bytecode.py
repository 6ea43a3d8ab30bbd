# RUN: %python %s %t
"""Bytecode reads as its text does, and damage to it is an error, never a crash."""

import random
import subprocess
from pathlib import Path

from commands import KERNELS, enter_folder, hat

enter_folder()


def opt(*words: object) -> bytes:
    return subprocess.check_output(["hat-opt", *map(str, words)])


good = opt(KERNELS, "--emit-bytecode")
Path("good.mlirbc").write_bytes(good)
assert hat("compile", "good.mlirbc").stdout == hat("compile", KERNELS).stdout

# Options for printing do not reach what is read, and what MLIR does not know is kept.
Path("data.mlir").write_text("""
"other.op"() {a = dense<[1, 2, 3]> : tensor<3xi8>, b = dense_resource<blob> : tensor<2xi32>} : () -> ()
{-# dialect_resources: { builtin: { blob: "0x040000000100000002000000" } }, external_resources: { x: { y: true } } #-}
""")
OTHER = "--allow-unregistered-dialect"
opt("data.mlir", OTHER, "--emit-bytecode", "-o", "data.mlirbc")
ELIDE = ["--mlir-elide-elementsattrs-if-larger=1", "--mlir-elide-resource-strings-if-larger=1"]
opt("data.mlirbc", OTHER, *ELIDE, "--emit-bytecode", "-o", "again.mlirbc")
assert opt("again.mlirbc", OTHER) == opt("data.mlir", OTHER)

generator, crashes = random.Random(1), 0
for trial in range(120):
    damaged = bytearray(good[: generator.randrange(4, len(good))] if trial % 10 == 0 else good)
    for _ in range(generator.randint(1, 3)):
        damaged[generator.randrange(4, max(5, len(damaged) // 2))] = generator.randrange(256)
    Path("bad.mlirbc").write_bytes(damaged)
    tool = ["hat-opt"] if trial % 3 == 0 else ["hat", "compile"]
    result = subprocess.run([*tool, "bad.mlirbc"], capture_output=True, check=False)
    assert result.returncode == 0 or (result.returncode == 1 and b"bad.mlirbc is damaged" in result.stderr), result
    crashes += b"reader crashes" in result.stderr
assert crashes
