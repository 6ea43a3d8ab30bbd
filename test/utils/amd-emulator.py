# RUN: %emulate{gfx942} %python %s %t
# RUN: %emulate{gfx1100} %python %s %t
# REQUIRES: amd-emulator
"""The emulator fails where a GPU would go on in silence, or for ever."""

import os
import subprocess
import sys
from pathlib import Path

from bundle_files import replace_code
from harness import EXAMPLES, output_of, saved

SOURCE = saved("""
compute void buffer(device uchar[] values, int at) { values[int(gix()) + at] = 1; }
compute void group(device uchar[] values, int at) {
    threadgroup uchar[64] slots;
    slots[int(lix()) + at] = 1;
    barrier();
    values[gix()] = slots[values[gix()]];
}
compute void own(device uchar[] values, int at) {
    uchar[1000] slots;
    slots[at] = 1;
    values[gix()] = slots[values[gix()]];
}
compute void endless(device uchar[] values, int at) {
    while (values[at] == 0)
        values[at + 1]++;
}
""")


def fails(message: str, *words: object) -> None:
    result = subprocess.run(
        ["hat", "run", "--target=hip", *map(str, words)], capture_output=True, text=True, check=False
    )
    assert result.returncode == 1 and message in result.stderr, result


os.environ["HAT_EMULATOR_STEPS"] = "100000"
for entry, at, message in [
    ("buffer", 1, "an access of 1 bytes at offset 5 is outside an allocation of 5 bytes"),
    ("group", 60, "at offset 64 is outside threadgroup memory of 64 bytes"),
    ("own", 2000, "is outside thread memory"),
    ("endless", 0, "a group seems to hang"),
]:
    fails(message, SOURCE, f"--entry={entry}", "--unchecked", "--widen=1", "--arg=values=zeros:5", f"--arg=at={at}")

arch, squares = os.environ["HAT_EMULATOR_ARCH"], EXAMPLES / "squares.mlir"
bundle, code, linked = (Path(f"{sys.argv[1]}.{suffix}") for suffix in ("hat", "o", "so"))
output_of("hat", "compile", squares, "--arch", arch, "--emit=bundle", "-o", bundle)
assembly = output_of("hat", "compile", squares, "--arch", arch, "--emit=asm")
for unknown in ("v_exp_f32_e32 v0, v0", "v_add_f32_e64 v0, v0, v0 mul:2"):
    edited = saved(assembly.replace("s_endpgm", f"s_endpgm\n{unknown}", 1))
    output_of("llvm-mc", "--triple=amdgcn-amd-amdhsa", f"--mcpu={arch}", "--filetype=obj", edited, "-o", code)
    output_of("ld.lld", "-shared", code, "-o", linked)
    replace_code(bundle, linked.read_bytes())
    fails(f"unknown instructions: `{unknown}`", bundle, "--arg=0=iota:4")
