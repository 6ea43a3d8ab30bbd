# RUN: %python %s %t %S/Inputs/mock_gpu.c
# REQUIRES: ld.lld
"""The HIP and CUDA launchers over a mock library: arguments lie where the code object or the PTX declares them."""

import json
import os
import re
import shutil
import struct
import sys
from typing import Any

from commands import KERNELS, enter_folder, hat
from harness import output_of

enter_folder()
output_of("cc", "-shared", "-fPIC", sys.argv[2], "-o", "libamdhip64.so")
shutil.copy("libamdhip64.so", "libcuda.so")
os.environ["LD_LIBRARY_PATH"] = os.getcwd()
assert re.search(r"cuda +usable: Mock, sm_120\nhip +usable: Mock, gfx942\n", hat("devices").stdout)

Layout = tuple[str, list[tuple[int, int]]]


def hip_layout() -> Layout:
    """The kernel's symbol, and the offset and size of each of its parameters."""
    hat("compile", KERNELS, "--entry=mixed", "--target=hip", "--emit=obj", "-o", "mixed.co")
    notes = output_of("llvm-readelf", "--notes", "mixed.co")
    found = re.findall(r"\.offset: +(\d+)\s+\.size: +(\d+)\s+\.value_kind: +(\w+)", notes)
    symbol = re.findall(r"\.symbol: +(\S+)\.kd", notes)[0]
    return symbol, [(int(offset), int(size)) for offset, size, kind in found if not kind.startswith("hidden")]


def cuda_layout() -> Layout:
    ptx = hat("compile", KERNELS, "--entry=mixed", "--target=cuda", "--emit=asm").stdout
    symbol, declarations = re.findall(r"\.entry (\S+)\(([^)]*)\)", ptx)[0]
    params, end = [], 0
    for align, bits, count in re.findall(
        r"\.param (?:\.align (\d+) )?\.[a-z](\d+) [^,\[]*(?:\[(\d+)\])?", declarations
    ):
        size = int(bits) // 8 * int(count or 1)
        offset = end + -end % int(align or size)
        params.append((offset, size))
        end = offset + size
    return symbol, params


def launches(*words: object) -> list[Any]:
    return [json.loads(line) for line in hat("run", KERNELS, *words).stderr.splitlines()]


VALUES = ["-3", "zeros:5", "-300", "2.5", "true", "null", "0.75", "[9,true,1.5]", "[4,1,2,3,true,8,-2]"]
# After the frame; `None` is an address.
EXPECTED = [
    struct.pack("b", -3),
    None,
    struct.pack("Q", 5),
    struct.pack("h", -300),
    struct.pack("d", 2.5),
    b"\1",
    bytes(8),
    struct.pack("f", 0.75),
    struct.pack("i4x?d", 9, True, 1.5),
    struct.pack("b3f?dh6x", 4, 1, 2, 3, True, 8, -2),
]

for target, (symbol, params) in [("hip", hip_layout()), ("cuda", cuda_layout())]:
    on = f"--target={target}"
    (launch,) = launches(on, "--entry=mixed", *(f"--arg={i}={value}" for i, value in enumerate(VALUES)))
    block = bytes.fromhex(launch["arguments"])
    assert launch["function"] == symbol and len(block) == sum(params[-1]), (launch, params)
    parts = [block[offset : offset + size] for offset, size in params]
    assert struct.unpack("3Q", b"".join(parts[1:4])) == (5, 1, 1)
    for part, expected in zip(parts[13:], EXPECTED, strict=True):
        assert part == expected if expected else len(part) == 8 and any(part), (target, parts)

    # More groups in z than one grid holds.
    grids = launches(on, "--entry=floats", "--arg=a=null", "--global=1,1,70000")
    firsts = [struct.unpack_from("Q", bytes.fromhex(grid["arguments"]), 96)[0] for grid in grids]
    assert [grid["grid"][2] for grid in grids] == [65535, 4465] and firsts == [0, 65535], grids

    add = [KERNELS, on, "--entry=add", "--arg=out=iota:4", "--arg=in=iota:4", "--arg=n=1"]
    assert hat("run", *add, "--print=out").stdout == "0 1 2 3\n"
    report = json.loads(hat("bench", *add, "--json", "--runs=1").stdout)
    assert [report[key] for key in ("median_ms", "registers", "spills", "threadgroup_bytes")] == [0.25, 104, 103, 101]
    hat(
        "run", KERNELS, on, "--entry=floats", "--arg=a=zeros:100000000", status=1, says=f"bytes for the {target} target"
    )
    os.environ["MOCK_FAULT"] = "1"
    hat("run", *add, status=1, says="index 77 is out of range for length 4 in work-item (3, 2, 1)")
    del os.environ["MOCK_FAULT"]
