"""The kernels of the examples and the execution tests, for tests that compile or transform all of them."""

import re
from pathlib import Path

from harness import EXAMPLES, ROOT

# Kernels that exist to be refused by the compiler.
REFUSED = {"calls_declaration", "odd", "part"}


def example_files() -> list[Path]:
    return sorted(EXAMPLES.glob("*.mlir"))


def execution_files() -> list[Path]:
    """The inputs of the math tests are left out: they are templates."""
    paths = (path for path in ROOT.glob("test/execution/**/*") if path.suffix in (".mlir", ".wsl"))
    return sorted(path for path in paths if not path.is_relative_to(ROOT / "test/execution/math/Inputs"))


def kernels_of(files: list[Path]) -> list[tuple[Path, str]]:
    pattern = r"^compute void (\w+)|^func\.func @(\w+)"
    found = [(file, "".join(name)) for file in files for name in re.findall(pattern, file.read_text(), re.MULTILINE)]
    assert found
    return [(file, name) for file, name in found if name not in REFUSED]
