# RUN: %python %s %t
"""No output overwrites the kernel's file or another output, and a signal leaves nothing behind."""

import io
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
from commands import KERNELS, enter_folder, hat, run

enter_folder()
ADD = ["--entry=add", "--arg=out=zeros:4", "--arg=in=iota:4", "--arg=n=1"]
OVERWRITE = "would overwrite the input"

shutil.copy(KERNELS, "k.mlir")
Path("folder").mkdir()
Path("here").symlink_to(".")
Path("soft").symlink_to("k.mlir")
Path("hard").hardlink_to("k.mlir")
for name in ["k.mlir", "folder/../k.mlir", "here/k.mlir", Path("k.mlir").absolute(), "soft", "hard"]:
    hat("compile", "k.mlir", "-o", name, status=1, says=OVERWRITE)
    hat("run", name, *ADD, "--out=out=k.mlir", status=1, says=OVERWRITE)
with open("k.mlir") as source:
    result = subprocess.run(["hat", "compile", "-", "-o", "k.mlir"], stdin=source, capture_output=True, check=False)
assert result.returncode == 1 and OVERWRITE.encode() in result.stderr, result
for name, command, option in [("00-input.mlir", "run", "--dump-dir"), ("after.mlir", "blame", "--out-dir")]:
    Path("folder", name).hardlink_to("k.mlir")
    hat(command, f"folder/{name}", *ADD, option, "folder", status=1, says=OVERWRITE)
assert Path("k.mlir").read_text() == KERNELS.read_text()

Path("link.npy").symlink_to("x.npy")
for exists in [False, True]:
    for name in ["x.npy", "./x.npy", "here/x.npy", "link.npy"]:
        hat("run", KERNELS, *ADD, "--out=out=x.npy", f"--out=in={name}", status=1, says="go to the same file")
    assert Path("x.npy").exists() == exists
    hat("run", KERNELS, *ADD, "--out=out=x.npy", "--out=out=x.npy", "--out=in=folder/x.npy")
hat("run", KERNELS, *ADD, "--out=out=/dev/null", "--out=in=/dev/null")

saved = subprocess.check_output(["hat", "run", KERNELS, *ADD, "--out=out=-"])
assert list(np.load(io.BytesIO(saved))) == [1, 2, 3, 4] and not Path("-").exists()
hat("run", KERNELS, *ADD, "--out=out=-", "--out=in=-", status=1, says="go to the same file")
hat("run", KERNELS, *ADD, "--out=out=-", "--print=in", status=2, says="values are printed too")
hat("bench", KERNELS, *ADD, "--out=out=-", status=2, says="times are printed too")
assert not run("floats", "--arg=a=[1]", "--out=a=-", "--expect=a=[2]", status=1)

# The first output stays hidden while the second fills a pipe.
os.mkfifo("pipe")
Path("x.npy").write_text("precious")
WRITE = ["hat", "run", str(KERNELS), "--entry=floats", "--arg=a=zeros:1e6", "--out=a=x.npy", "--out=a=pipe"]
for number, handling in [
    *((number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)),
    (signal.SIGHUP, signal.SIG_IGN),
]:
    signal.signal(number, handling)
    with subprocess.Popen(WRITE) as process, open("pipe", "rb") as pipe:
        assert list(Path().glob(".hat-*"))
        process.send_signal(number)
        if handling == signal.SIG_IGN:
            pipe.read()
            assert process.wait() == 0 and np.load("x.npy").size == 1_000_000
        else:
            assert process.wait() == -number and Path("x.npy").read_text() == "precious"
    assert not list(Path().glob(".hat-*"))

# hat-opt has its temporary file by the time that it opens its input.
Path("tmp").mkdir()
os.environ["TMPDIR"] = "tmp"
for number in (signal.SIGINT, signal.SIGTERM):
    with subprocess.Popen(["hat-opt", "pipe", "-o", "k.mlir"]) as process, open("pipe", "wb"):
        process.send_signal(number)
        assert process.wait() == -number
    assert not [*Path("tmp").iterdir(), *Path().glob(".hat-*")] and Path("k.mlir").read_text() == KERNELS.read_text()
