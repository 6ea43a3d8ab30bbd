# RUN: %python %s %t
"""Arguments and sources give the same result however they are typed or saved, and names stay text."""

import json
import os
import re
import subprocess
from pathlib import Path

from commands import KERNELS, enter_folder, hat, run

enter_folder()
Path("sizes.wsl").write_text("""const int N = 1; const float F = 1; const bool B = false;
compute void sizes(device int[] a, int n) { if (gix() + giy() == 0) { a[0] = n * N; a[1] = B ? int(F) : 0; } }
""")
SIZES = ["run", "sizes.wsl", "--arg=a=zeros:2", "--print=a"]

for count in ["2000", "2e3", "2_000", "0.2E+04", " 2000"]:
    assert run("floats", f"--arg=a=iota:{count}", "--print=a").endswith(" 1999\n")
    assert hat(*SIZES, f"--arg=n={count}", f"--step-limit={count}").stdout == "2000 0\n"
    defines = [f"--define=N={count}", f"--define=F={count}", "--define=B=True"]
    assert hat(*SIZES, "--arg=n=1", *defines).stdout == "2000 2000\n"
    run("add", "--arg=out=zeros:1999", "--arg=in=same:out", "--arg=n=1", f"--global={count}", status=1, says="(1999, 0")
assert run("floats", "--arg=a=random:2X1e1:1_0", "--print=a") == run("floats", "--arg=a=random:20:10", "--print=a")
timed = hat("bench", KERNELS, "--entry=floats", "--arg=a=zeros:1", "--runs=1e1", "--threads=2e0", "--json")
assert json.loads(timed.stdout)["runs"] == 10
kernels = hat("fuzz", "--print-kernels", "--count=2e0", "--seed=1_0", "--jobs=1e0").stdout
assert kernels == hat("fuzz", "--print-kernels", "--count=2", "--seed=10").stdout
for value in ["1.25e1", "1.000", "_1"]:
    hat(*SIZES, f"--arg=n={value}", status=1, says="not a value of type i32")
    hat(*SIZES, "--arg=n=1", f"--global={value}", status=2, says="not a whole number")
hat(*SIZES, "--arg=n=1e10", status=1, says="out of range for i32")

Path("corner.wsl").write_text("compute void k(device int[] a) { if (giy() == 2) a[gix()] = 7; }")
for sizes in ["2,3", "2x3", "2 X 3", "2×3x1", "2, 3"]:
    assert hat("run", "corner.wsl", "--arg=a=zeros:3", f"--global={sizes}", "--print=a").stdout == "7 7 0\n"
for option in ["--global=1,000,000", "--global=1x024", "--local=1,024", "--widen=1,000", "--global=010"]:
    hat(*SIZES, "--arg=n=1", option, status=2, says="leading zero")
hat(*SIZES, "--arg=n=1", "--global=0x100", status=2, says="decimal")

for text in ["[1 2 3 4]", "[ 1.  2.  3.  4.]", "[[1 2]\n [3 4]]", "[[1 2], [3 4]]", "[1 ,2, 3,4]"]:
    assert run("floats", f"--arg=a={text}", "--print=a") == "1 2 3 4\n"
run("floats", "--arg=a=[1,5 2,5]", status=1, says="some values with commas and others with spaces")
Path("not.wsl").write_text("test bool both(bool a, bool[2] b) { return a && b[0] && !b[1]; }")
assert hat("run", "not.wsl", "--arg=a=True", "--arg=b=[ TRUE False]").stdout == "true\n"

ADD = ["compile", KERNELS, "--entry=add"]
ptx = hat(*ADD, "--emit=asm", "--arch=sm_90").stdout
assert ptx == hat(*ADD, "--emit=PTX", "--arch=SM_90", "--target=CUDA", "--fp=Strict").stdout
assert ".visible .entry" in hat(*ADD, "--emit=ptx").stdout
hat(*ADD, "--emit=ptx", "--arch=gfx942", status=2, says="--emit ptx is for cuda, but --arch selects")
hat(*ADD, "--target=hip", "--arch=sm_90", status=1, says="`sm_90` is for cuda, but --target selects hip")
os.environ["HAT_TARGET"] = "CPU"
hat(*ADD, "--emit=ptx", status=2, says="but HAT_TARGET selects")
hat(*ADD, "--arch=sm_90", status=1, says="`sm_90` is for cuda, but HAT_TARGET selects cpu")
assert ptx == hat(*ADD, "--emit=ptx", "--arch=sm_90", "--target=cuda").stdout

# A fault shows the same line and caret in every encoding, with any line ends, from a file or a pipe.
WSL = "// func.func\ncompute\tvoid k(device int[] a) {\n    /* é */ a[5] = 1;\n}\n"
MLIR = "// é\n" + KERNELS.read_text()
for language, text, launch, line in [
    ("wsl", WSL, ["--arg=a=zeros:1"], "3 |     /* é */ a[5] = 1;"),
    ("mlir", MLIR, ["--entry=add", "--arg=out=zeros:1", "--arg=in=[]", "--arg=n=1"], "|   %v = hat.load %in"),
]:
    shown = set()
    for encoding, end in [("utf-8", "\n"), ("utf-8", "\r"), ("utf-16-le", "\r\n"), ("utf-16-be", "\r")]:
        saved = ("\ufeff" + text.replace("\n", end)).encode(encoding)
        Path(f"k.{language}").write_bytes(saved)
        shown.add(hat("run", f"k.{language}", *launch, status=1, says=line).stderr)
        words = ["hat", "run", "-", "--language", language.upper(), *launch]
        piped = subprocess.run(words, input=saved, capture_output=True, check=False)
        shown.add(piped.stderr.decode().replace("--> -:", f"--> k.{language}:"))
    assert len(shown) == 1, shown
Path("k.txt").write_text("compute\tvoid k() {}")
hat("compile", "k.txt", status=1, says="use --language")
assert "func.func @k" in hat("compile", "k.txt", "--language=wsl").stdout

ODD = "a\x1b[2J\x9b\u202e\nb"
QUOTED = "".join(f"\\{byte:02X}" for byte in ODD.encode())
Path(f"{ODD}.wsl").write_text(WSL)
Path(f"{ODD}-bad.wsl").write_text("compute void k() { /* \x1b \x9b */ x; }")
Path("odd.mlir").write_text(KERNELS.read_text().replace("@add", f'@"{QUOTED}"').replace('"in"', f'"{QUOTED}"'))
ODD_ADD = ["odd.mlir", f"--entry={ODD}", "--arg=out=zeros:1", "--arg=n=1"]
for status, *words in [
    (1, "run", f"{ODD}.wsl", "--arg=a=zeros:1"),
    (1, "check", f"{ODD}.wsl", "--arg=a=zeros:1"),
    (0, "explain", f"{ODD}.wsl"),
    (1, "run", f"{ODD}-bad.wsl"),
    (1, "run", f"{ODD}-missing.wsl"),
    (1, "run", "odd.mlir"),
    (1, "run", *ODD_ADD),
    (1, "run", *ODD_ADD, "--arg=1=[]"),
    (1, "run", *ODD_ADD, "--arg=1=[1]", f"--arg=n.{ODD}=1"),
    (0, "check", *ODD_ADD, "--arg=1=[1]"),
    (0, "bench", *ODD_ADD, "--arg=1=[1]", "--runs=1"),
    (1, "blame", *ODD_ADD, "--arg=1=[1]", "--passes=test-shift-index", f"--out-dir={ODD}"),
    (2, "run", "odd.mlir", f"--global={ODD}"),
]:
    result = hat(*words, status=status)
    said = result.stdout + result.stderr
    assert r"a\u{1b}[2J\u{9b}\u{202e}\nb" in said and not re.search("[\x1b\x9b\u202e]", said), (words, said)
