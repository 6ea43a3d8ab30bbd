# RUN: %python %s %t %S/Inputs/mock_gpu.c %S/../execution/debugging/print.mlir
"""A kernel that prints, in each command, in a bundle, after a GPU's passes and on a mock GPU."""

import json
import os
import struct
import sys

from commands import enter_folder, hat
from harness import output_of

enter_folder()
KERNEL, LINES = sys.argv[3], "0 has 5\n1 has 6\n"

for arch in ("sm_90", "gfx942"):
    assert hat("run", KERNEL, "--target=interp", "--arch", arch, "--arg=0=[5,6]").stdout == LINES
hat("compile", KERNEL, "--target=cpu", "--emit=bundle", "-o", "k.hat")
assert hat("run", "k.hat", "--arg=0=[5,6]").stdout == LINES
assert hat("run", "k.hat", "--arg=0=[-4]", status=1, says='`k`: it is "negative"').stdout == "0 has -4\n"
hat("check", KERNEL, "--arg=0=[-4]", status=1, says='trap: it is "negative"')

# The commands that repeat a launch drop its output.
for command in (["bench", "--runs=1"], ["blame"], ["check"], ["compare", "--with=", "--with=-g", "--runs=6"]):
    assert " has " not in hat(*command, KERNEL, "--target=cpu", "--arg=0=[5,6]").stdout

# The log is the last array of the argument block.
output_of("cc", "-shared", "-fPIC", sys.argv[2], "-o", "libcuda.so")
os.environ["LD_LIBRARY_PATH"] = os.getcwd()
launch = json.loads(hat("run", KERNEL, "--target=cuda", "--arg=0=[5,6]").stderr)
length, size, address, words = struct.unpack("4Q", bytes.fromhex(launch["arguments"])[14 * 8 :][: 4 * 8])
assert (length, size, words) == (2, 2, 1 << 20) and address, launch
