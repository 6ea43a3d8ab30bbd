# RUN: %python %s
"""The fuzzer's first kernels reach each transformation. Given a number of kernels, it prints how many of them do."""

import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import output_of

KERNELS = 900
CPU, GPU = "x86-64-v4", "sm_90"


@dataclass
class Compilation:
    """What `hat explain` says of a kernel, and the IR around each pass."""

    remarks: str
    dumps: list[Path]

    def adds(self, name: str, pattern: str) -> bool:
        """Whether the pass leaves more matches in the IR than it found."""
        position = next(position for position, dump in enumerate(self.dumps) if name in dump.name)
        before, after = (len(re.findall(pattern, dump.read_text())) for dump in self.dumps[position - 1 : position + 1])
        return after > before

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.remarks) is not None


INTERLEAVING = r"vector\.shuffle .* \[0, (\d+), 1, (?!\1,)"
STRIDED_LOAD = r"vector\.shuffle .* \[0, (2, 4|3, 6|4, 8)\b"
NARROW_ARITHMETIC = r"arith\.(?!constant|ext|trunc)\w+ .*: i(8|16) loc"
CHECK_UNLESS_IDLE = r"(%\d+) = arith\.ori .*\n.*hat\.check index \1\b"
CHECKS_OF_BOTH_ENDS = (
    r"cmpi ult, \S+ (%\w+) .*\n.*hat\.check index.*\n(?:.*arith\..*\n){0,3}.*cmpi ult, \S+ \1 .*\n.*hat\.check index"
)

SIGNS: dict[str, tuple[str, Callable[[Compilation], bool]]] = {
    "prints": (CPU, lambda it: it.adds("hat-lower-prints", r"hat\.atomic")),
    "hoisted checks": (CPU, lambda it: it.adds("hat-elide-checks", CHECK_UNLESS_IDLE)),
    "merged checks": (CPU, lambda it: it.adds("hat-elide-checks", CHECKS_OF_BOTH_ENDS)),
    "narrow integers": (CPU, lambda it: it.adds("hat-narrow-integers", NARROW_ARITHMETIC)),
    "lifted loops": (CPU, lambda it: it.says("this loop is the . axis")),
    "lifted inner loops": (CPU, lambda it: it.says(r"(?s)this loop is the . axis.*this loop is the . axis")),
    "checks that the launcher makes": (CPU, lambda it: it.says("the launcher makes this index check")),
    "numbered iterations": (CPU, lambda it: it.says("this loop counts its iterations")),
    "pairs of bytes": (CPU, lambda it: it.says("sums 2 products of bytes")),
    "lifted grid-stride loops": (CPU, lambda it: it.says("grid-stride loop is the x axis")),
    "split ids": (CPU, lambda it: it.says("two digits of the ids")),
    "joined ids": (CPU, lambda it: it.says("groups only for global ids")),
    "carried locations": (CPU, lambda it: it.says("kept in a register")),
    "bounds that the launcher tests": (CPU, lambda it: it.says("tests that its bound")),
    "one row": (GPU, lambda it: it.says("this code is for launches with one row")),
    "fixed arguments": (CPU, lambda it: it.says("this code is for launches in which")),
    "windows": (CPU, lambda it: it.says("this window is written out")),
    "forwarded stores": (CPU, lambda it: it.says("what the iteration before stored")),
    "joined loops": (CPU, lambda it: it.says("are one loop")),
    "boxes": (CPU, lambda it: it.says("with the same bounds")),
    "swapped axes": (CPU, lambda it: it.says("change places")),
    "rows on a CPU": (CPU, lambda it: it.says(r"widened \d+ by (?!1:)")),
    "transposes": (CPU, lambda it: it.says("contiguous along y") and it.adds("hat-widen", INTERLEAVING)),
    "row walks": (CPU, lambda it: it.says(r"widened \d+ by 1:") and it.adds("hat-widen", INTERLEAVING)),
    "strided loads": (CPU, lambda it: it.adds("hat-widen", STRIDED_LOAD)),
    "whole structs": (CPU, lambda it: it.adds("hat-widen", r"vector\.shuffle .*\n.*hat\.write .*vector<(48|96|192)x")),
    "tables in registers": (CPU, lambda it: it.says("table is held in registers")),
    "windows in registers": (CPU, lambda it: it.says("one load serves them all")),
    "rebased loops": (CPU, lambda it: it.says("this loop counts from 0")),
    "signed shorts": (CPU, lambda it: it.says("stays in 16 bits")),
    "narrow divisions": (CPU, lambda it: it.says("is divided in 32 bits")),
    "hoisted arithmetic": (CPU, lambda it: it.says("is computed once, before the loop")),
    "prefetches": (CPU, lambda it: it.says("is prefetched")),
    "panels": (CPU, lambda it: it.says("through a panel")),
    "strips": (CPU, lambda it: it.says("for a strip of iterations")),
    "narrow tiles": (CPU, lambda it: it.says("last tile of a row")),
    "unclamped runs": (CPU, lambda it: it.says("short rows away from the edges")),
    "chases": (CPU, lambda it: it.says("waits for the last")),
    "lockstep": (CPU, lambda it: it.says("until its first work-item leaves")),
    "limits that are not reached": (CPU, lambda it: it.says("this limit not to be reached")),
    "columns": (CPU, lambda it: it.says("walks a column")),
    "along rows": (CPU, lambda it: it.says("faster along the row")),
    "accumulators": (CPU, lambda it: it.says("only accumulated into")),
    "tickets": (CPU, lambda it: it.says("with one atomic")),
    "interiors": (CPU, lambda it: it.says("without this clamp")),
    "guarded loops": (CPU, lambda it: it.adds("hat-split-barriers", r"arith\.minui .*: index")),
    "masks for each register": (CPU, lambda it: it.adds("hat-widen", r"scf\.while .*vector<16xi1>, vector<16xi1>")),
    "subgroups that span rows": (CPU, lambda it: it.adds("hat-widen", r"hat\.subgroup_id")),
    "subgroups of threads": (GPU, lambda it: it.adds("hat-expand-subgroups", r"hat\.subgroup read_xor")),
    "matrix units for bytes": (GPU, lambda it: it.adds("hat-map-products", r'elements = "[su]8')),
    "matrix units for halves": (GPU, lambda it: it.adds("hat-map-products", r'elements = "b?f16')),
    "fragments": (GPU, lambda it: it.adds("hat-expand-fragments", r"hat\.subgroup read")),
    "rows on a GPU": (GPU, lambda it: it.says(r"widened \d+ by (?!1:)")),
    "packed bytes": (GPU, lambda it: it.adds("hat-pack-bytes", r"vector\.bitcast")),
    "shared reads": (GPU, lambda it: it.adds("hat-widen", r"hat\.read .*align.*\n.*vector\.extract")),
    "tiles": (GPU, lambda it: it.adds("hat-promote-tiles", r"hat\.alloc")),
    "idle groups": (GPU, lambda it: it.says("reaches this loop skips it")),
    "crews": (GPU, lambda it: it.says("this loop is spread") and it.adds("hat-spread", r"hat\.barrier")),
    "ragged crews": (GPU, lambda it: it.adds("hat-spread", r"arith\.maxui")),
    "strides that the launcher tests": (GPU, lambda it: it.says("tests that the stride")),
    "bins": (GPU, lambda it: it.adds("hat-promote-bins", r"hat\.alloc")),
    "checks that share a branch": (GPU, lambda it: it.adds("hat-lower-checks", r"arith\.andi .*: i1")),
    "batches": (GPU, lambda it: it.adds("hat-batch-loops", r"hat\.read")),
    "batches loaded ahead": (GPU, lambda it: it.says("one batch ahead")),
    "searches": (GPU, lambda it: it.says("once this search is long")),
    "merged reads": (GPU, lambda it: it.says("are loaded as words")),
    "groups that share a block": (GPU, lambda it: it.says("groups share a block")),
}


def reached(source: str, launch: list[str], names: list[str]) -> list[str]:
    """Those of the transformations that the kernel goes through."""
    found = []
    for arch in {SIGNS[name][0] for name in names}:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "kernel.wsl")
            file.write_text(source)
            command = ["hat", "explain", str(file), "--arch", arch, "--dump-dir", folder, *launch]
            remarks = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
            # The code that the launch gets is compiled last.
            last = max(Path(folder).rglob("*.mlir"), key=lambda dump: dump.stat().st_mtime_ns).parent
            compilation = Compilation(remarks, sorted(last.glob("*.mlir")))
            found += [name for name in names if SIGNS[name][0] == arch and SIGNS[name][1](compilation)]
    return found


counts_all = len(sys.argv) > 1
count = int(sys.argv[1]) if counts_all else KERNELS
listing = output_of("hat", "fuzz", "--target", "cpu", "--print-kernels", "--count", count)
tally: Counter[str] = Counter()
kernels = re.findall(r"(.*?)// hat blame FILE --target cpu ([^\n]*)", listing, re.DOTALL)
# Probes and graphs are not meant to be optimised.
kernels = [
    kernel for kernel in kernels if not re.search(r"func\.func|\b(edges|seeds|data)\d|uint sum\d* = 0;", kernel[0])
]
# Short kernels compile quickest, and the test compiles only while it is still looking for something.
for source, launch in sorted(kernels, key=lambda kernel: len(kernel[0])):
    tally.update(reached(source, shlex.split(launch), [name for name in SIGNS if counts_all or not tally[name]]))
if counts_all:
    print("\n".join(f"{tally[name]:4} {name}" for name in SIGNS))
missed = [name for name in SIGNS if not tally[name]]
assert not missed, f"none of {count} kernels reaches: {', '.join(missed)}"
