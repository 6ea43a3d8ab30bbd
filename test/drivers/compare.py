# RUN: %python %s %t %S/Inputs/mock_gpu.c
"""`hat compare`. Figures are checked on a mock GPU, whose times follow from the size of a block."""

import json
import math
import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from commands import enter_folder, hat
from harness import ROOT, output_of

enter_folder()
Path("in").mkdir()
Path("in/k.wsl").write_text("const int N = 1; compute void k(device int[] a) { a[gix()] += N; }")
np.save("in/a.npy", np.arange(64, dtype=np.int32))
ONE = ["compare", "in/k.wsl", "--arg=a=iota:64", "--target=cpu", "--runs=6"]

table = hat(*ONE, "--with", "", "--with", "--widen 1").stdout.splitlines()
assert table[0].startswith("set 1: (default) on cpu") and table[1].startswith("set 2: --widen 1 on cpu"), table
hat(*ONE, "--with=", "--with=--define N=2", status=1, says="in `a`, 64 of 64 values differ")
hat(*ONE, "--with=", "--with=--define N=2", "--atol=1")
hat(*ONE, "--with=", "--with=--global 65", status=1, says="note: with `--global 65`")
hat(*ONE, "--with=", status=2, says="give --with twice")
hat(*ONE, "--with=", "--with=--wide", status=2, says="with `--wide`: unexpected argument")
hat(*ONE, "--with=", "--with='", status=2, says="a quote is not closed")
hat(*ONE, "--with=", "--with=", "--svg=in/k.wsl", status=1, says="would overwrite the input")

# The shipped file works.
suite = ["compare", "--launches", ROOT / "utils/bench/suite.launches", "--only=life,gemm", "--target=cpu"]
assert "geometric mean" in hat(*suite, "--runs=6", "--with=", "--with=--unchecked").stdout

output_of("cc", "-shared", "-fPIC", sys.argv[2], "-o", "libcuda.so")
os.environ.update(LD_LIBRARY_PATH=os.getcwd(), HAT_TARGET="cuda", MOCK_BEST="512")
Path("in/all").write_text("""# Paths are relative to this file.
'a<b&c': k.wsl \\
    --arg a=a.npy
second: k.wsl --arg a=zeros:4000  # a comment
broken: k.wsl --arg b=1
""")
ALL = ["compare", "--launches=in/all", "--runs=6", "--with=--schedule 'width=1 group=256'"]
ALL += ["--with=--schedule 'width=1 group=512'"]
report = json.loads(hat(*ALL, "--json", "--svg=chart.svg", status=1, says="1 of 3 launches failed").stdout)
assert [launch["name"] for launch in report["launches"]] == ["a<b&c", "second"], report
baseline, other = report["launches"][1]["sets"]
assert len(other["times_ms"]) == 6 and baseline["speedup"] is None and other["registers"] is not None, report
for speedup in (other["speedup"], report["geometric_means"][1]):
    assert all(math.isclose(value, 2) for value in speedup.values()), report
texts = [text.text for text in ElementTree.parse("chart.svg").iter("{http://www.w3.org/2000/svg}text")]
assert {"a<b&c", "geometric mean", "2.00x"} <= set(texts), texts
hat(*ALL, "--only=third", status=1, says="has no launch named `third`")
Path("in/all").write_text("\nk.wsl --arg a=1\n")
hat(*ALL, status=1, says="in/all:2: expected `NAME: FILE OPTIONS`")
