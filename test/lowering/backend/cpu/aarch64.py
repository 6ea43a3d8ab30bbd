# RUN: %python %s %t
"""The examples compile for AArch64 on any host, to NEON code that calls no math or bf16 library."""

import re
import sys

from harness import output_of
from kernels import example_files

path = f"{sys.argv[1]}.o"
for file in example_files():
    output_of("hat", "compile", file, "--target", "cpu", "--arch", "aarch64", "--emit", "obj", "-o", path)
    code = output_of("llvm-objdump", "--disassemble", path)
    assert "elf64-littleaarch64" in code
    assert re.search(r"\bv\d+\.(16b|8h|4s|2d)|\bq\d+,", code), f"{file.name} has no vector code"
    undefined = set(output_of("llvm-nm", "--undefined-only", "--just-symbol-name", path).split())
    assert undefined <= {"memcpy", "memmove", "memset"}, f"{file.name} needs {undefined}"
