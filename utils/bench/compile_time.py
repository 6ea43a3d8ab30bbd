#!/usr/bin/env python3
"""Times the compiler on sources of several shapes, each at two sizes, and reports how the time grows."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

CPU, GPU = "x86-64-v3", "sm_90"
# Ten times the source may take this many times as long.
MAX_GROWTH = 15


def kernel(body: str, params: str = "device float[] a, device float[] b", head: str = "") -> str:
    return f"{head}compute void k({params}) {{\nuint i = gix();\n{body}\n}}\n"


def fields(n: int) -> str:
    struct = "struct S { " + " ".join(f"float f{j};" for j in range(n)) + " }\n"
    return kernel("\n".join(f"b[i].f{j} = a[i].f{j} * 2.0;" for j in range(n)), "device S[] a, device S[] b", struct)


def else_ifs(n: int) -> str:
    return kernel(" else ".join(f"if (a[i] < {j}.0) b[i] = a[i + {j}] * {j}.5;\n" for j in range(n)))


def constants(n: int) -> str:
    table = "\n".join(f"t[{j}] = {j * 37 % 101}.5;" for j in range(n))
    return kernel(f"float[{n}] t;\n{table}\nb[i] = t[uint(a[i]) % {n}];")


def nest(n: int) -> str:
    heads = "\n".join(f"for (uint k{j} = 0; k{j} < 4; k{j}++)" for j in range(n))
    return kernel(f"float s = 0;\n{heads}\ns = s * 0.5 + a[i + {' + '.join(f'k{j}' for j in range(n))}];\nb[i] = s;")


def barriers(n: int) -> str:
    pair = "if (m > {0}) {{\nt[lix()] = s;\nbarrier();\ns += t[(lix() + {0}) % 64];\nbarrier();\n}}"
    body = "threadgroup float[64] t;\nfloat s = a[i];\n" + "\n".join(pair.format(j) for j in range(n)) + "\nb[i] = s;"
    return kernel(body, "device float[] a, device float[] b, uint m", "[numthreads(64, 1, 1)]\n")


def sines(n: int) -> str:
    return kernel(
        "float s = a[i];\n" + "\n".join(f"s = {('sin', 'cos')[j % 2]}(s + {j}.0);" for j in range(n)) + "\nb[i] = s;"
    )


@dataclass(frozen=True)
class Shape:
    title: str
    source: Callable[[int], str]
    sizes: tuple[int, int]
    arch: str


SHAPES = [
    Shape("Struct fields, each loaded and stored", fields, (40, 400), GPU),
    Shape("`else if`", else_ifs, (50, 500), GPU),
    Shape("Constants in a thread array", constants, (200, 2000), CPU),
    Shape("Nested loops of 4 trips", nest, (2, 20), CPU),
    Shape("Nested loops of 4 trips", nest, (2, 20), GPU),
    Shape("Guarded pairs of barriers", barriers, (64, 640), CPU),
    Shape("`sin` and `cos`", sines, (10, 100), CPU),
]


def seconds(hat: str, source: str, arch: str, runs: int, limit: float) -> float:
    """The best time of the whole process, or `limit` if it takes longer."""
    command = [hat, "compile", "-", "--language", "wsl", "--emit", "asm", "--arch", arch]
    best = limit
    for _ in range(runs):
        start = time.perf_counter()
        try:
            # Without a pipe to wait on, Python would look for the end only every 50 ms.
            subprocess.run(command, input=source.encode(), stdout=subprocess.PIPE, check=True, timeout=limit)
        except subprocess.TimeoutExpired:
            break
        best = min(best, time.perf_counter() - start)
    return best


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--hat", default=str(Path(__file__).resolve().parents[2] / "target/release/hat"), metavar="PATH"
    )
    parser.add_argument("--runs", type=int, default=3, help="take the best of so many")
    parser.add_argument(
        "--limit", type=float, default=30, metavar="SECONDS", help="give up on a source after this long"
    )
    options = parser.parse_args()
    print("| Shape | Target | Sizes | Seconds | Growth |\n|---|---|---|---|---|")
    growths = []
    for shape in SHAPES:
        small, large = (
            seconds(options.hat, shape.source(n), shape.arch, options.runs, options.limit) for n in shape.sizes
        )
        growths.append(large / small)
        over = "over " if large == options.limit else ""
        sizes = " and ".join(map(str, shape.sizes))
        times = f"{small:.2f} and {over}{large:.2f}"
        print(f"| {shape.title} | {shape.arch} | {sizes} | {times} | {over}{large / small:.1f}x |", flush=True)
    return int(max(growths) > MAX_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
