# RUN: %python %s %t
"""Mistakes get the right status and a message that names the cause, and no output file suffers."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
from commands import KERNELS, enter_folder, hat, run

enter_folder()
ADD = ["--arg", "out=zeros:4", "--arg", "in=iota:4", "--arg", "n=1"]

for usage in [
    [],
    ["frobnicate"],
    ["run"],
    ["devices", "extra"],
    ["compile", KERNELS, "--emit", "elf"],
    ["compile", KERNELS, "--emit", "obj"],
    ["compile", KERNELS, "--emit", "asm", "--after", "cse"],
    ["compile", KERNELS, "--emit", "asm", "--target", "cpu,cuda"],
    ["bench", KERNELS, "--runs", "0"],
    *(
        ["run", KERNELS, option]
        for option in [
            "--arg=a",
            "--arg==1",
            "--global=1,2,3,4",
            "--global=-1",
            "--global=",
            "--local=x",
            "--widen=0",
            "--threads=0",
            "--target=gpu",
            "--fp=fast",
            "--rtol=-1",
            "--atol=nan",
            "--out=a",
            "--passes-after=cse",
        ]
    ),
]:
    assert not hat(*usage, status=2).stdout

# Files and targets, in every command.
Path("empty.wsl").touch()
Path("empty.mlir").touch()
Path("noise.mlir").write_bytes(bytes(range(255, 0, -1)))
Path("noise.wsl").write_bytes(bytes(range(255, 0, -1)))
Path("bytecode.mlir").write_bytes(b"ML\xefR\x0dtruncated")
Path("notes.txt").write_text("hello")
for command in [["run"], ["bench"], ["compile", "--emit=asm"], ["explain"]]:
    hat(*command, "missing.wsl", status=1, says="cannot read missing.wsl")
    hat(*command, ".", status=1, says="directory")
    hat(*command, "notes.txt", status=1, says="not a .wsl file")
    for file in ["empty.wsl", "empty.mlir", "noise.mlir", "noise.wsl", "bytecode.mlir"]:
        hat(*command, file, status=1, says="error: ")
    hat(*command, KERNELS, status=1, says="floats")
    hat(*command, KERNELS, "--entry=nope", status=1, says="nope")
    hat(*command, KERNELS, "--arch=sm_1", status=1, says="unknown architecture `sm_1`")
    hat(*command, KERNELS, "--target=cpu", "--arch=sm_90", status=1, says="x86-64-v3")
    hat(*command, KERNELS, "--entry=add", "--passes=nope", status=1, says="nope")
    hat(*command, KERNELS, "--entry=add", "--define=N=1", status=1, says="only WSL")

for body, problem in [
    ("scf.execute_region {" * 2050 + "scf.yield }" * 2050, "regions are nested more than"),
    ("scf.execute_region {" * 100_000 + "scf.yield }" * 100_000, "brackets are nested more than"),
    ("%0 = ub.poison : " + "tuple<" * 100_000, "brackets are nested more than"),
    ('hat.barrier {a = "\\"' + "{" * 3000 + '"} // ' + "(" * 3000 + "\n", ""),
]:
    Path("deep.mlir").write_text(f"func.func @k() attributes {{hat.kernel}} {{ {body} return }}")
    hat("run", "deep.mlir", "--global=1", status=1 if problem else 0, says=problem)
    if problem.startswith("brackets"):
        for name, shown in [("deep.mlir", "deep.mlir"), ("-", "<stdin>")]:
            text = Path("deep.mlir").read_bytes()
            opt = subprocess.run(["hat-opt", name], input=text, capture_output=True, check=False)
            assert opt.returncode == 1 and re.match(f"{shown}:1:[0-9]+: error: {problem}", opt.stderr.decode()), opt

# Just below the limit, on the threads that MLIR starts for functions.
body = "scf.if %c {" * 2000 + "hat.barrier" + "}" * 2000
Path("deep.mlir").write_text(
    "".join(f"func.func @{name}(%c: i1) attributes {{hat.kernel}} {{ {body} return }}" for name in "ab")
)
nested = "--pass-pipeline=builtin.module(func.func(hat-split-barriers))"
assert subprocess.check_output(["hat-opt", "deep.mlir", nested]).count(b"hat.per_group") == 2

for command in ["check", "blame"]:
    hat(command, "missing.wsl", status=1, says="cannot read missing.wsl")
    hat(command, "empty.wsl", status=1, says="no kernel")
    hat(command, KERNELS, "--entry=add", *ADD, "--passes=nope", status=1, says="nope")
    hat(command, KERNELS, "--entry=floats", "--arg=a=zeros:99999999999999", status=1, says="out of memory")
for command in ["run", "check", "blame"]:
    words = [command, KERNELS, "--entry=add", *ADD]
    assert not hat(*words, "--dump-dir=notes.txt", status=1, says="cannot write notes.txt/00-input.mlir").stdout
hat("compile", KERNELS, "--passes=test-panic{limit=x}", status=1, says="option `limit` of `test-panic` cannot be `x`")
hat("run", "empty.wsl", status=1, says="--> empty.wsl")
result = subprocess.run(["hat-opt", "noise.wsl"], capture_output=True, check=False)
assert result.returncode == 1 and b"hat compile noise.wsl | hat-opt" in result.stderr, result
hat("fuzz", "--passes=nope", status=1, says="nope")
hat("fuzz", "--arch=sm_1", status=1, says="unknown architecture `sm_1`")

# Arguments.
run("add", "--arg=out=zeros:4", status=1, says="missing argument for `add`: `in` (an array of i32), `n` (a value")
run("add", *ADD, "--arg=m=1", status=1, says="no parameter `m`; the kernel has `out`")
run("add", *ADD, "--arg=3=1", status=1, says="no parameter `3`")
run("add", *ADD, "--arg=2=1", status=1, says="`n` is given twice")
run("add", *ADD, "--arg=n.x=1", status=1, says="i32 has no field `x`")
run("add", *ADD, "--print=n", status=1, says="`n` is not a buffer")
run("add", *ADD, "--expect=out=[1]", status=1, says="has 4 elements")
run("add", *ADD, "--local=2048", status=1, says="limit of 1024")
run("add", "--arg=out=same:in", "--arg=in=same:out", "--arg=n=1", status=1, says="leads to no buffer")
run("header", "--arg=a=null", "--arg=a.width=1", "--arg=size.width=1", status=1, says="null")
run("floats", "--arg=a=null", status=1, says="use --global")
for value, problem in {
    "1.5": "not a value of type i32",
    "2147483648": "out of range for i32",
    "[1,2]": "expected one value",
    "null": "not a value of type i32",
}.items():
    run("add", *ADD[:4], f"--arg=n={value}", status=1, says=problem)
for value, problem in {
    "3": "is not an array of f32",
    "ones:3": "iota:N",
    "iota:-1": "not a size",
    "random:3:x": "seed",
    "[1,2": "closing `]`",
    "[1,,2]": "missing",
    "[[1],[2,3]]": "differ in length",
    "[" * 10000: "too deeply",
    "[1e39]": "out of range for f32",
    "nothing.npy": "cannot read nothing.npy",
    "zeros:99999999999999": "out of memory",
    "iota:99999999999x99999999999": "out of memory",
}.items():
    run("floats", f"--arg=a={value}", status=1, says=problem)

Path("last.wsl").write_text("test int last(int[300] a) { return a[299]; }")
assert hat("run", "last.wsl", "--arg=a=iota:300").stdout == "299\n"
hat("run", "last.wsl", "--arg=a=iota:99999999999", status=1, says="its size must be 300")

# An output is replaced whole, and only after success.
Path("kept.npy").write_text("precious")
run("add", *ADD, "--out=out=kept.npy", "--global=5", status=1, says="out of range")
run("add", *ADD, "--out=out=kept.npy", "--expect=out=zeros:4", status=1, says="does not match")
run("add", *ADD, "--out=out=kept.npy", "--out=in=no/such/folder.npy", status=1, says="cannot write no/such/folder.npy")
run("add", *ADD, "--out=out=kept.npy", "--out=in=/dev/full", status=1, says="No space left")
run("add", *ADD, "--out=out=.", status=1, says="cannot write .")
hat("compile", "noise.mlir", "-o", "kept.npy", status=1)
for flag in [["-o", "kept.npy"], ["-o=kept.npy"]]:
    assert subprocess.run(["hat-opt", "noise.mlir", *flag], check=False).returncode == 1
for tool in [["hat", "compile"], ["hat-opt"]]:
    limited = ["bash", "-c", 'ulimit -f 1; exec "$@"', "-", *tool, str(KERNELS), "-o", "kept.npy"]
    result = subprocess.run(limited, capture_output=True, check=False)
    assert result.returncode == 1 and b"File too large" in result.stderr, result
assert Path("kept.npy").read_text() == "precious" and not list(Path().glob(".hat-*"))
Path("kept.npy").chmod(0o640)
Path("link.npy").symlink_to("kept.npy")
run("add", *ADD, "--out=out=link.npy")
assert list(np.load("kept.npy")) == [1, 2, 3, 4] and Path("kept.npy").stat().st_mode & 0o777 == 0o640

shutil.copy(KERNELS, "own.mlir")
subprocess.run(["hat-opt", "own.mlir", "--mlir-print-op-generic", "-o", "own.mlir"], check=True)
assert '"func.func"' in Path("own.mlir").read_text()

# Odd names, one of them not UTF-8.
for name in ['a b=ü"{漢},%41', os.fsdecode(b"caf\xe9")]:
    shutil.copy(KERNELS, f"{name}.mlir")
    shutil.copy("kept.npy", f"{name}.npy")
    words = ["run", f"{name}.mlir", "--entry=add", f"--arg=in={name}.npy", "--arg=out=same:in", "--arg=n=1"]
    hat(*words, f"--out=out={name}.npy", f"--dump-dir={name}")
    assert list(np.load(f"{name}.npy")) == [2, 3, 4, 5]
    hat(*words, "--global=5", status=1, says="hat.load %in")

# A closed pipe is no error, and a full disk is.
read_end, write_end = os.pipe()
os.close(read_end)
for words in [
    ["devices"],
    ["compile", str(KERNELS)],
    ["compile", str(KERNELS), "-o", "/dev/stdout"],
    ["run", str(KERNELS), "--entry=add", *ADD, "--print=out"],
]:
    assert subprocess.run(["hat", *words], stdout=write_end, stderr=write_end, check=False).returncode == 0
    with open("/dev/full", "w") as full:
        assert subprocess.run(["hat", *words], stdout=full, stderr=write_end, check=False).returncode == 1
result = subprocess.run(["hat-opt", KERNELS], stdout=write_end, stderr=subprocess.PIPE, check=False)
assert (result.returncode, result.stderr) == (0, b""), result
assert subprocess.run(["hat-opt", "noise.mlir"], stdout=write_end, stderr=write_end, check=False).returncode != 0
