#!/usr/bin/env python3
"""Times `linalg.matmul` on one CPU thread: through hat, as a plain loop in WSL, and through upstream's lowerings."""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TO_LLVM = "lower-affine,convert-vector-to-scf,convert-scf-to-cf,expand-strided-metadata,lower-affine"
TO_LLVM += ",convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts"
AFFINE = "convert-linalg-to-affine-loops,func.func({})"
UPSTREAM = {
    "upstream, loops": "convert-linalg-to-loops",
    "upstream, affine tiles of 32": AFFINE.format("affine-loop-tile{tile-size=32},affine-scalrep"),
    "upstream, affine vectors of 32": AFFINE.format(
        "affine-super-vectorize{virtual-vector-size=32 test-fastest-varying=0}"
    ),
}
# The product is `@product`. Each run prints its seconds, and the last line is one element of the result.
PROGRAM = """
!M = memref<SIZExSIZExf32>
func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()
func.func @product(%a: !M, %b: !M, %c: !M) attributes {no_inline} {
  linalg.matmul ins(%a, %b : !M, !M) outs(%c : !M)
  return
}
func.func @main() {
  %first = arith.constant 0 : index
  %step = arith.constant 1 : index
  %runs = arith.constant RUNS : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %a = memref.alloc() {alignment = 64} : !M
  %b = memref.alloc() {alignment = 64} : !M
  %c = memref.alloc() {alignment = 64} : !M
  linalg.fill ins(%one : f32) outs(%a : !M)
  linalg.fill ins(%one : f32) outs(%b : !M)
  linalg.fill ins(%zero : f32) outs(%c : !M)
  scf.for %run = %first to %runs step %step {
    %start = func.call @rtclock() : () -> f64
    func.call @product(%a, %b, %c) : (!M, !M, !M) -> ()
    %end = func.call @rtclock() : () -> f64
    %time = arith.subf %end, %start : f64
    func.call @printF64(%time) : (f64) -> ()
    func.call @printNewline() : () -> ()
  }
  %sum = memref.load %c[%step, %step] : !M
  %wide = arith.extf %sum : f32 to f64
  func.call @printF64(%wide) : (f64) -> ()
  return
}
"""
LOOP = """
compute void matmul(device float[] a, device float[] b, device float[] c, uint rows, uint depth, uint columns) {
    for (uint k = 0; k < depth; k++)
        c[giy() * columns + gix()] += a[giy() * depth + k] * b[k * columns + gix()];
}"""


def output_of(*words: object, given: str | None = None) -> str:
    return subprocess.run(list(map(str, words)), input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def upstream_times(passes: str, size: int, runs: int) -> list[float]:
    llvm = Path(output_of(ROOT / "utils/setup.sh", "prefix").strip())
    program = PROGRAM.replace("SIZE", str(size)).replace("RUNS", str(runs))
    lowered = output_of(llvm / "bin/mlir-opt", f"--pass-pipeline=builtin.module({passes},{TO_LLVM})", given=program)
    library = f"--shared-libs={llvm / 'lib/libmlir_c_runner_utils.so'}"
    printed = output_of(llvm / "bin/mlir-runner", "-O3", "--entry-point-result=void", library, given=lowered)
    *seconds, element = map(float, printed.split())
    if element != size * runs:
        raise SystemExit(f"{passes} gives {element} instead of {size * runs}")
    return [1000 * time for time in seconds]


def hat_times(hat: str, size: int, runs: int) -> dict[str, list[float]]:
    words = [hat, "compare", "--json", "--target=cpu", "--threads=1", f"--runs={runs}", "--with=", "--with=--unchecked"]
    words += [f"--arg={name}=random:{size}x{size}:{seed}" for seed, name in enumerate("abc")]
    sizes = " ".join(f"--arg {name}={size}" for name in ("rows", "depth", "columns"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "loop.wsl").write_text(LOOP)
        Path(folder, "matmul.mlir").write_text((ROOT / "examples/upstream/matmul.mlir").read_text())
        Path(folder, "all").write_text(f"linalg.matmul: matmul.mlir\nWSL: loop.wsl --global {size},{size} {sizes}\n")
        report = json.loads(output_of(*words, "--launches", Path(folder, "all")))
    return {
        f"hat, {launch['name']}{mode}": measured["times_ms"]
        for launch in report["launches"]
        for mode, measured in zip(("", ", unchecked"), launch["sets"], strict=True)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hat", default=str(ROOT / "target/release/hat"))
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--runs", type=int, default=11, help="at least 6")
    options = parser.parse_args()
    times = hat_times(options.hat, options.size, options.runs)
    times |= {name: upstream_times(passes, options.size, options.runs) for name, passes in UPSTREAM.items()}
    print("| Lowering | Median, ms | Fastest, ms |\n|---|---|---|")
    for name, each in times.items():
        print(f"| {name} | {statistics.median(each):.2f} | {min(each):.2f} |")


if __name__ == "__main__":
    main()
