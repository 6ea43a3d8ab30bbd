# RUN: %python %s %t
"""The commands in the manual and in the examples' comments work. test/README.md says which are run."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import EXAMPLES, ROOT, documented_commands

scratch = Path(sys.argv[1])
OURS = re.compile(r"(\w+=\S+ )*(target/release/|custom-|meld-)?hat(-opt)? |python3? -c ")
NEEDS_DEVICE = re.compile(r"hat (run|bench|compare|tune|blame|fuzz) .*--target[ =](cuda|hip)|HAT_TARGET=(cuda|hip)")
VARIES = re.compile(r"hat (bench|compare|devices|explain)|--mlir-timing")


def commands_of(page: Path) -> Iterator[tuple[str, str | None]]:
    """Each command with the output that is shown for it. Saves the page's named listings on the way."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        block = re.sub(r"\\\n\s*", "", block)
        if name := re.match(r"// ([\w-]+\.(wsl|mlir))\n", block):
            (scratch / name[1]).write_text(block)
        elif language == "sh":
            yield from ((line, None) for line in block.splitlines())
        elif language == "console":
            yield from (tuple(step.split("\n", 1)) for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:])


def failure_of(command: str, shown: str | None) -> str | None:
    script = re.sub(r"^python3? ", f"{sys.executable} ", command.replace("target/release/", ""))
    script = re.sub(r"(hat fuzz .*--count) \d+", r"\1 3", script)
    words = ["bash", "-o", "pipefail", "-c", script]
    result = subprocess.run(
        words, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    # A command may end in a fault or a finding if the page shows what it says.
    if result.returncode not in ((0, 1) if shown else (0,)):
        return f"exit status {result.returncode}\n{result.stdout}"
    if shown is None or (VARIES.search(command) and result.returncode == 0):
        return None
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
    return None if re.fullmatch(pattern, " ".join(result.stdout.split())) else f"prints instead\n{result.stdout}"


failures = []
count = 0
for page in [
    *ROOT.glob("README.md"),
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(EXAMPLES.glob("*.*")),
    *EXAMPLES.glob("upstream/*"),
]:
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    for folder in ("examples", "test", "utils"):
        (scratch / folder).symlink_to(ROOT / folder)
    if page.suffix == ".md":
        commands = commands_of(page)
    else:
        commands = [(command, None) for command in documented_commands(page)]
        assert commands or page.suffix != ".mlir", f"{page.name} does not say how to run it"
    for command, shown in commands:
        if OURS.match(command) and not NEEDS_DEVICE.search(command):
            count += 1
            if failure := failure_of(command, shown):
                failures.append(f"{page.name}: {command}\n{failure}")

assert count
if failures:
    sys.exit("\n".join([*failures, f"error: {len(failures)} of {count} commands failed"]))
