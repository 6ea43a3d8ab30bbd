# RUN: %python %s %t
"""The cache on disk. An entry that is compiled again is a new file, and one that is used stays the same file."""

import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

from commands import enter_folder, hat

enter_folder()
CODE = Path("cache/code")
SOURCE = "const int K = 2;\ncompute void f(device int[] to, device int[] from) { to[gix()] = from[gix()] * K; }\n"
RUN = ["run", "k.wsl", "--target=cpu", "--arg=to=zeros:3", "--arg=from=iota:3", "--print=to"]
Path("k.wsl").write_text(SOURCE)


def entries() -> dict[Path, int]:
    return {path: path.lstat().st_ino for path in CODE.glob("*.entry")}


def run(*words: object, gives: str = "0 2 4") -> int:
    """How many entries it wrote."""
    before = entries()
    result = hat(*RUN, *words)
    assert (result.stdout, result.stderr) == (gives + "\n", ""), result
    return len(entries().items() - before.items())


def only_entry() -> Path:
    hat("cache", "clear")
    assert run() == 1
    (path,) = entries()
    return path


# Where it lives, and that it can be off.
os.environ.update(HAT_CACHE_DIR="cache", XDG_CACHE_HOME=os.path.abspath("xdg"))
assert run() == 0 and not os.path.exists("cache") and "HAT_CACHE is off" in hat("cache").stdout
os.environ["HAT_CACHE"] = "of"
hat(*RUN, status=1, says="HAT_CACHE is `of`; use on or off")
del os.environ["HAT_CACHE"], os.environ["HAT_CACHE_DIR"]
hat(*RUN)
assert len(list(Path("xdg/hat/code").iterdir())) == 1
os.environ["HAT_CACHE_DIR"] = "cache"

# Whatever changes the code changes the key.
mask = os.umask(0)
assert (run(), run()) == (1, 0)
os.umask(mask)
assert [path.stat().st_mode & 0o777 for path in [CODE, *entries()]] == [0o700, 0o600]
for option in ["--unchecked", "--fp=contract", "--widen=2", "--schedule=prefetch=off", "--passes=cse"]:
    assert (run(option), run(option)) == (1, 0), option
assert run("--define=K=3", gives="0 3 6") == 1
Path("k.wsl").write_text(SOURCE.replace("*", "+"))
assert run(gives="2 3 4") == 1
Path("k.wsl").write_text(SOURCE)
assert run() == 0

# The general variant has an entry of its own, and stored code still names the line of a fault.
for _ in range(2):
    aliased = hat(*RUN[:3], "--arg=to=same:from", "--arg=from=iota:3", "--print=to")
    assert aliased.stdout == "0 2 4\n" and len(entries()) == 9
    hat(*RUN, "--global=4", status=1, says="k.wsl:2:")

# Another build never gets this one's code.
os.mkdir("bin")
shutil.copy(shutil.which("hat") or "", "bin/hat")
before = entries()
subprocess.run(["bin/hat", *RUN], check=True)
assert len(entries()) == len(before) + 1
os.remove("bin/hat")

# These neither read nor write it.
entry = only_entry()
os.utime(entry, (1, 1))
assert json.loads(hat("bench", *RUN[1:-1], "--runs=1", "--json").stdout)["compile_ms"] > 0
hat("explain", *RUN[1:-1])
hat("blame", *RUN[1:-1])
hat("fuzz", "--count=1", "--target=cpu")
for _ in range(2):
    assert run("--dump-dir=ir") == 0 and list(Path("ir").glob("*hat-to-llvm.mlir"))
    shutil.rmtree("ir")
    hat(*RUN, "--passes=print-op-stats", says="Operations encountered")
assert list(entries()) == [entry] and entry.stat().st_mtime == 1
assert run() == 0 and entry.stat().st_mtime > 1

# Damage, and the whole entry of another key.
whole = entry.read_bytes()
run("--define=K=3", gives="0 3 6")
(other,) = entries().keys() - {entry}
flipped = whole[:-200] + bytes([whole[-200] ^ 1]) + whole[-199:]
for damaged in [b"", whole[:20], whole[:-1], whole + b"\0", flipped, bytes(len(whole)), other.read_bytes()]:
    entry.write_bytes(damaged)
    assert run() == 1 and entry.read_bytes() == whole
entry.unlink()
os.mkfifo(entry)
assert run() == 1 and entry.is_file()

# What others can write is not used.
entry.chmod(0o620)
assert run() == 1
CODE.chmod(0o777)
os.utime(entry, (1, 1))
assert run() == run("--unchecked") == 0 and entry.stat().st_mtime == 1
hat("cache", says="another user can write to")
CODE.chmod(0o700)

# Nowhere to write, and no room.
os.environ["HAT_CACHE_DIR"] = "k.wsl/cache"
run()
os.environ["HAT_CACHE_DIR"] = "cache"
hat("cache", "clear")
limited = subprocess.run(
    ["hat", *RUN],
    capture_output=True,
    check=True,
    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
)
assert limited.stdout == b"0 2 4\n" and not list(CODE.iterdir())

# Many at once.
processes = [subprocess.Popen(["hat", *RUN], stdout=subprocess.PIPE) for _ in range(8)]
assert [process.communicate()[0] for process in processes] == [b"0 2 4\n"] * 8 and len(list(CODE.iterdir())) == 1

# The least recently used go first, and so does what a killed writer left.
entry = only_entry()
leftover, foreign = CODE / ".hat-unfinished-abc", CODE / "notes.txt"
for path in (leftover, foreign):
    path.write_text("half")
    os.utime(path, (1, 1))
limit = len(whole) * 5 // 2
os.environ["HAT_CACHE_SIZE"] = str(limit)
for factor in (4, 8, 16):
    for age, path in enumerate(entries(), 1):
        os.utime(path, (age, age))
    assert run() == 0 and run(f"--define=K={factor}", gives=f"0 {factor} {2 * factor}") == 1
    assert entry in entries() and len(entries()) == 2 and sum(path.stat().st_size for path in entries()) <= limit
assert not leftover.exists()
os.environ["HAT_CACHE_SIZE"] = "big"
hat(*RUN, status=1, says="HAT_CACHE_SIZE is `big`")
os.environ["HAT_CACHE_SIZE"] = "2 GiB"

shown = hat("cache").stdout
assert f"folder: {os.path.abspath('cache')}\nentries: 2\n" in shown and "of 2.0 GiB" in shown, shown
assert "entries: 0" in hat("cache", "clear").stdout and list(CODE.iterdir()) == [foreign]
