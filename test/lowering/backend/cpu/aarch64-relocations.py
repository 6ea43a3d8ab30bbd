# RUN: %qemu %python %s %t
# REQUIRES: qemu-aarch64
"""The runtime for AArch64 loads a bundle with each kind of relocation that it knows, and refuses others."""

import re
import subprocess
import sys
from pathlib import Path

from bundle_files import index_of, replace_code
from harness import output_of, saved

# The launch's frame has 104 bytes, and the buffer's address follows it. The data is several pages from the code.
ASSEMBLY = r"""
.macro give
    str x0, [x19], 8
.endm
.macro load instruction, register, symbol
    adrp x1, \symbol
    \instruction \register, [x1, :lo12:\symbol]
.endm

.globl ENTRY
.type ENTRY, @function
ENTRY:
    stp x19, x30, [sp, -16]!
    ldr x19, [x0, 104]
    load ldrb, w0, byte; give
    load ldrh, w0, half; give
    load ldr, w0, word; give
    load ldr, x0, long; give
    load ldr, q0, pair; mov x0, v0.d[1]; give
    load ldr, x0, absolute; ldr x0, [x0]; give
    adrp x1, near; add x1, x1, :lo12:near; ldrsw x0, [x1]; ldr w0, [x1, x0]; give
    adrp x1, far; add x1, x1, :lo12:far; ldr x0, [x1]; ldrh w0, [x1, x0]; give
    adrp x1, :got:byte; ldr x1, [x1, :got_lo12:byte]; ldrb w0, [x1]; give
    bl elsewhere; give
    mov x0, x19; mov x1, 1; mov x2, 1
    ldp x19, x30, [sp], 16
    b memset
    EXTRA

.section .text.other, "ax"
elsewhere:
    mov x0, 66
    ret

.section .rodata, "a"
.balign 16
.skip 23000
.globl byte
byte: .byte 11
.balign 2; half: .hword 2222
.balign 4; word: .word 333333
.balign 8; long: .xword 44444444444
.balign 16; pair: .xword 0, 55

.section .data.rel.ro, "aw"
.balign 8
absolute: .xword long
far: .xword half - .
near: .word word - .
"""

bundle, code = Path(f"{sys.argv[1]}.hat"), Path(f"{sys.argv[1]}.o")
source = saved("compute void kernel(device ulong[] words) { words[0] = 1; }")
output_of("hat", "compile", source, "--arch", "aarch64", "--emit", "bundle", "-o", bundle)


def run(extra: str) -> subprocess.CompletedProcess[str]:
    assembly = saved(ASSEMBLY.replace("ENTRY", index_of(bundle)[0]["program"]["symbol"]).replace("EXTRA", extra))
    output_of("llvm-mc", "--triple=aarch64-linux-gnu", "--filetype=obj", assembly, "-o", code)
    replace_code(bundle, code.read_bytes())
    command = ["hat", "run", str(bundle), "--global=1", "--arg=words=zeros:11", "--print=words"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


result = run("")
assert result.stdout == "11 2222 333333 44444444444 55 44444444444 333333 2222 11 66 1\n", result
assert len(set(re.findall(r"R_AARCH64_\w+", output_of("llvm-readelf", "--relocations", code)))) == 14

assert "relocation of the unknown type" in run("movz x0, :abs_g0:byte").stderr
assert "not aligned" in run("ldr x0, [x1, :lo12:half]").stderr
assert "it needs the function `puts`" in run("bl puts").stderr
