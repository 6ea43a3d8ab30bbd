# RUN: %python %s %t
# REQUIRES: ld.lld
"""AMD code objects are linked and self-contained, and their kernel descriptors agree with their metadata."""

import itertools
import re
import struct
import sys
from pathlib import Path

from harness import output_of
from kernels import example_files, execution_files, kernels_of

code_object = Path(f"{sys.argv[1]}.hsaco")
CDNA = ["gfx908", "gfx90a", "gfx942", "gfx950"]
RDNA = [f"gfx{number}" for number in (*range(1030, 1037), *range(1100, 1104), *range(1150, 1154), 1200, 1201)]
# The launch's frame, which comes before the kernel's own arguments.
FRAME_BYTES = 13 * 8
# The least threadgroup memory in bytes, and the largest group that a launch may ask for.
GROUPS = {
    "reverse_groups": (1024, 1024),
    "reduction": (1024, 256),
    "matmul_tiled": (2048, 256),
    "launch_chooses": (0, 1024),
}


def check(file: Path, entry: str, arch: str) -> None:
    compile_it = ["hat", "compile", file, "--entry", entry, "--target", "hip", "--arch", arch]
    output_of(*compile_it, "--emit", "obj", "-o", code_object)
    elf = output_of("llvm-readelf", "--file-header", "--program-headers", "--dyn-syms", "--notes", code_object)
    assert re.search(r"Type:\s+DYN", elf) and re.search(rf"Flags:.*\b{arch}\b", elf), elf
    # That is code object version 5.
    assert re.search(r"ABI Version:\s+3\b", elf), elf
    assert f"amdgcn-amd-amdhsa--{arch}" in elf, elf
    assert not re.search(r" UND +\S", elf), elf

    def metadata(key: str) -> str:
        (value,) = re.findall(rf"\.{key}:\s+(\S+)", elf)
        return value

    def address_of(symbol: str) -> int:
        return int(re.findall(rf"\d+: (\w+) .* {re.escape(symbol)}$", elf, re.MULTILINE)[0], 16)

    address = address_of(metadata("symbol"))
    segments = [[int(n, 16) for n in row] for row in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", elf)]
    (offset,) = [at + address - start for at, start, size in segments if start <= address < start + size]
    group, private, arguments, code, properties = struct.unpack_from("<III4xq32xH", code_object.read_bytes(), offset)
    assert address % 64 == 0 and (address + code) % 256 == 0
    assert address + code == address_of(metadata("symbol").removesuffix(".kd"))
    assert group == int(metadata("group_segment_fixed_size")) <= 64 * 1024
    assert private == int(metadata("private_segment_fixed_size"))
    assert arguments == int(metadata("kernarg_segment_size")) >= FRAME_BYTES
    assert (32 if properties >> 10 & 1 else 64) == int(metadata("wavefront_size")) == (64 if arch in CDNA else 32)
    assert metadata("uses_dynamic_stack") == "false"

    if entry in GROUPS:
        least_bytes, work_items = GROUPS[entry]
        width = re.search(
            r"hat.width = array<i32: (\d+), (\d+)>", output_of(*compile_it, "--emit", "mlir", "--after", "hat-widen")
        )
        per_thread = int(width[1]) * int(width[2]) if width else 1
        assert group >= least_bytes and int(metadata("max_flat_workgroup_size")) * per_thread >= work_items, elf


for kernel, arch in zip(kernels_of(example_files() + execution_files()), itertools.cycle(CDNA + RDNA)):
    check(*kernel, arch)
