# RUN: %python %s %t
"""What is accepted but probably not meant gets a warning that names the cause, and nothing else does."""

from pathlib import Path

import numpy as np
from commands import KERNELS, enter_folder, hat

enter_folder()


def warns(warning: str | None, *words: str, command: str = "run") -> str:
    result = hat(command, KERNELS, *words)
    warnings = [line for line in result.stderr.splitlines() if line.startswith("warning: ")]
    assert [warning in line for line in warnings] == [True] if warning else not warnings, (words, result.stderr)
    return result.stdout + result.stderr


FLOATS, VECTORS = "--entry=floats", "--entry=vectors"
for command in ["run", "bench", "check", "blame"]:
    for launch, cause in [
        (["--arg=a=zeros:4", "--global=4,0"], "the global size is (4, 0, 1)"),
        (["--arg=a=[]"], "without --global, the global size is 0, the length of `a`"),
    ]:
        said = warns(f"the launch is empty, so no work-item runs: {cause}", FLOATS, *launch, command=command)
        assert "clean" not in said

for shape, is_regrouped in {(4, 3): True, (4, 8): True, (3, 4): False, (12,): False, (1, 3, 4): False}.items():
    array = np.ones(shape, np.float32)
    np.save("a.npy", array)
    warning = f"has the shape {shape}, which does not end in the (4,)" if is_regrouped else None
    warns(warning, VECTORS, "--arg=a=a.npy")
    warns(warning, VECTORS, f"--arg=a={array.tolist()}")

np.save("a.npy", np.zeros((3, 2), np.float32))
warns("`a` has the shape (2, 3), but a.npy has (3, 2)", FLOATS, "--arg=a=zeros:2x3", "--expect=a=a.npy")
warns("`a` has the shape (6,), but a.npy has (3, 2)", FLOATS, "--arg=a=zeros:6", "--expect=a=a.npy")
warns("but [[0,0,0],[0,0,0]] has (2, 3)", FLOATS, "--arg=a=a.npy", "--expect=a=[[0,0,0],[0,0,0]]")
warns(None, FLOATS, "--arg=a=zeros:3x2", "--expect=a=a.npy", "--expect=a=[0,0,0,0,0,0]")
warns("`000` is a value of its own", FLOATS, "--arg=a=[1,000]")

warns("x.csv gets NumPy's binary .npy format", FLOATS, "--arg=a=[5]", "--out=a=x.csv")
assert np.load("x.csv") == [5]
warns(None, FLOATS, "--arg=a=[5]", "--out=a=x.NPY", "--out=a=x")
warns("x.ptx gets the output of --emit mlir", "-o", "x.ptx", command="compile")
warns(None, FLOATS, "--emit=ptx", "-o", "x.ptx", command="compile")

for flag, first, last in [
    ("entry", "add", "floats"),
    ("global", "2", "1"),
    ("target", "interp", "cpu"),
    ("fp", "contract", "strict"),
]:
    entry = [FLOATS] if flag != "entry" else []
    warning = f"--{flag} is given more than once; only the last value, `{last}`, counts"
    warns(warning, *entry, "--arg=a=[5]", f"--{flag}={first}", f"--{flag}", last)
warns(None, FLOATS, FLOATS, "--arg=a=[5]", "--print=a", "--print=0")
warns(None, FLOATS, "--emit=bundle", "--arch=x86-64", "--arch=sm_80", "-o", "x.hat", command="compile")
warns("`size.width` more than once", "--entry=header", "--arg=a=[1]", "--arg=size.width=1", "--arg=size.width=2")
Path("n.wsl").write_text("const int N = 0; test int n() { return N; }")
assert hat("run", "n.wsl", "--define=N=1", "--define=N=2", says="--define gives `N` more than once").stdout == "2\n"
