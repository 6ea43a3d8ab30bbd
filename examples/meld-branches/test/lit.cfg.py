"""Run `lit test` after `cargo build --release`. -Dbin=FOLDER names other binaries, and -Dllvm=FOLDER another LLVM."""

# ruff: noqa: F821 (lit defines `config` and `lit_config`)
import os
from pathlib import Path

import lit.formats

crate = Path(__file__).resolve().parent.parent
binaries = Path(lit_config.params.get("bin", crate / "target/release")).resolve()
llvm = lit_config.params.get("llvm", "/usr/lib/llvm-22/bin")

config.name = "meld-branches"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.test_source_root = str(crate / "test")
config.test_exec_root = str(binaries.parent / "meld-branches-tests")
config.environment["PATH"] = os.pathsep.join([str(binaries), llvm, os.environ["PATH"]])
