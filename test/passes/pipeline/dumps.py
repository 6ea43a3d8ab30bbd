# RUN: %python %s
"""Every file from --dump-dir goes on to the same code, with no options repeated."""

import tempfile
from pathlib import Path

from harness import output_of

SOURCE = """
compute void other(device int[] a) { a[0] = 1; }
compute void product(device float[] a, device float[] b, device float[] c, uint n) {
    float sum = 0;
    for (uint k = 0; k < n; k++)
        sum += a[giy() * n + k] * b[k * n + gix()];
    c[giy() * n + gix()] = sum;
}
"""

for options in (
    ["--arch", "sm_90", "--unchecked", "--fp", "contract", "--schedule", "width=2x1 tile=4"],
    ["--arch", "x86-64-v3", "--widen", "2", "--passes", "cse", "--disable-pass", "hat-elide-checks"],
):
    with tempfile.TemporaryDirectory() as folder:
        source, resumed = Path(folder, "kernels.wsl"), Path(folder, "resumed")
        source.write_text(SOURCE)
        expected = output_of(
            "hat", "compile", source, "--entry", "product", "--emit", "asm", "--dump-dir", folder, *options
        )
        dumps = sorted(Path(folder).glob("*.mlir"))
        assert dumps[0].name == "00-input.mlir" and dumps[-1].name.endswith("-hat-to-llvm.mlir")
        last = output_of("hat-opt", dumps[-1], "--hat-pipeline")
        for dump in dumps:
            assert output_of("hat-opt", dump, "--hat-pipeline") == last, dump
        named = "--hat-nvptx-pipeline" if "sm_90" in options else "--hat-cpu-pipeline"
        for dump in (dumps[0], dumps[len(dumps) // 2], dumps[-1]):
            assert output_of("hat", "compile", dump, "--emit", "asm") == expected, dump
            output_of("hat-opt", dump, named, "--mlir-print-debuginfo", "-o", resumed)
            assert output_of("hat", "compile", resumed, "--emit", "asm") == expected, dump
