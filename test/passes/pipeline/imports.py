# RUN: %python %s
"""No pass imports another pass, and nothing that passes share imports one."""

import re

from harness import ROOT

SOURCE = ROOT / "passes/src"
STAGES = ("import", "kernel", "scalar", "tile", "map", "legalize")
SHARED = {"analysis", "rewrite", "step", "target", "Target", "Isa", "UnknownArch"}


def owner(module):
    """The pass that a module is part of, or else its folder."""
    return tuple(module[:2] if module and module[0] in STAGES else module[:1])


def paths(text, module):
    """The modules that a file names through `crate::` or `super::`."""
    for start, rest in re.findall(r"\b(crate::|(?:super::)+)(\{[^;]*\}|[\w:]+)", text):
        base = [] if start == "crate::" else module[: len(module) - start.count("super")]
        for path in re.sub(r"::\{[^{}]*\}", "", rest).strip("{}").split(","):
            if path.strip():
                yield base + path.strip().split("::")


def violations(text, module):
    return [path for path in paths(text, module) if owner(path) != owner(module) and path[0] not in SHARED]


assert violations("use crate::{Target, map::widen};", ["plan", "cpu"]) == [["map", "widen"]]
assert violations("use super::unroll::PASS;", ["scalar", "simplify"])
assert violations("crate::level::flat_functions(root)", ["analysis", "ranges"])

files = [
    file for file in SOURCE.rglob("*.rs") if file.relative_to(SOURCE).parts[0] not in ("pipeline", "lib.rs", "level.rs")
]
assert sum("static PASS:" in file.read_text() for file in files) > 20
for file in files:
    module = [part for part in file.relative_to(SOURCE).with_suffix("").parts if part != "mod"]
    code = re.sub(r"//.*", "", file.read_text())
    assert not violations(code, module), f"{file} imports {violations(code, module)}"
    asks_which = "is_gpu()" in code or "Platform::" in code or "Isa::" in code
    assert module[0] in ("target", "plan") or not asks_which, f"{file} asks which target it has, not what that can do"
