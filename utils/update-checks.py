#!/usr/bin/env python3
"""Writes or refreshes the CHECK lines of lit tests from what their commands print now.

Each RUN line of the form `COMMAND | FileCheck %s [--check-prefix=P]` is run, and all lines with its prefix are
replaced. The checks of a function go above it, and SSA names become FileCheck variables. Read the result: it says
what the command does, not what it should do.
"""

import argparse
import itertools
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FUNCTION = re.compile(r'^\s*(?:func|llvm)\.func (?:\w+ )?(@(?:"[^"]*"|[\w$.]+))\(')
# A string, which has no values in it, or an SSA name.
VALUE = re.compile(r'"(?:[^"\\]|\\.)*"|%[\w$.-]+')
RESULTS = re.compile(r"^(%[\w$.:-]+,? )+= ")


def checked_commands(text: str) -> dict[str, str]:
    """The first command that each prefix checks."""
    commands: dict[str, str] = {}
    joined = "\n".join(re.findall(r"RUN:(.*)", text)).replace("\\\n", " ")
    for command, options in re.findall(r"^(.*)\|\s*FileCheck %s(.*)$", joined, re.MULTILINE):
        prefix = re.search(r"-check-prefix(?:es)?[= ]([\w,-]+)", options)
        if prefix and "," in prefix[1]:
            raise ValueError(f"checks that share prefixes ({prefix[1]}) are for writing by hand")
        commands.setdefault(prefix[1] if prefix else "CHECK", command.strip())
    if not commands:
        raise ValueError("no RUN line ends in `| FileCheck %s`")
    return commands


def run(command: str, test: Path, binaries: Path) -> list[str]:
    paths = {"%s": test, "%S": test.parent, "%examples": ROOT / "examples", "%root": ROOT}
    known = {name: shlex.quote(str(path)) for name, path in paths.items()} | {"%run": "hat run --target interp"}

    def substitute(match: re.Match[str]) -> str:
        if match[0] not in known:
            raise ValueError(f"{match[0]} is not supported here")
        return known[match[0]]

    command = re.sub(r"%[A-Za-z]+|%\{[\w:-]+\}", substitute, command)
    path = os.pathsep.join([str(binaries), str(ROOT / "test" / "support"), os.environ["PATH"]])
    words = ["bash", "-o", "pipefail", "-c", command]
    result = subprocess.run(words, stdout=subprocess.PIPE, text=True, env=os.environ | {"PATH": path}, check=False)
    if result.returncode:
        raise ValueError(f"exit status {result.returncode} of: {command}")
    return [line for line in result.stdout.splitlines() if line.strip()]


def functions_of(output: list[str]) -> Iterator[tuple[str, list[str]]]:
    for start, line in enumerate(output):
        if name := FUNCTION.match(line):
            closing = line[: len(line) - len(line.lstrip())] + "}"
            ends = (at for at in range(start, len(output)) if output[at].startswith(closing))
            yield name[1], output[start : (next(ends) if line.endswith("{") else start) + 1]


def escape(text: str) -> str:
    return re.sub(r"\{\{|\[\[", lambda match: "{{\\" + "\\".join(match[0]) + "}}", text)


def capture(line: str) -> str:
    """Turns SSA names into variables, so that the checks survive a change in numbering."""
    results = RESULTS.match(line.lstrip())
    results_end = len(line) - len(line.lstrip()) + results.end() if results else 0
    is_header = line.lstrip().startswith(("^", "("))

    def variable(match: re.Match[str]) -> str:
        if match[0].startswith('"'):
            return match[0]
        name = re.sub(r"\W", "_", match[0][1:]).upper()
        name = f"V{name}" if name[0].isdigit() else name
        defines = is_header or match.start() < results_end or line.startswith(" = ", match.end())
        return f"%[[{name}:[^ ,:)]+]]" if defines else f"%[[{name}]]"

    return VALUE.sub(variable, line)


def checks_of_function(prefix: str, lines: list[str]) -> list[str]:
    indent = len(lines[0]) - len(lines[0].lstrip())
    header, *body = (escape(line[indent:]) for line in lines)
    label = FUNCTION.match(header)
    assert label
    return [
        f"// {prefix}-LABEL: {label[0]}",
        f"// {prefix}-SAME:    {capture(header[label.end() - 1 :])[1:]}",
        *(f"// {prefix}-NEXT:  {capture(line)}" for line in body),
    ]


def with_checks(source: list[str], prefix: str, output: list[str]) -> list[str]:
    old = re.compile(rf"\s*//\s*{re.escape(prefix)}(-(LABEL|NEXT|SAME|DAG|NOT|EMPTY|COUNT-\d+))?:")
    source = [line for line in source if not old.match(line)]
    functions = list(functions_of(output))
    if not functions:
        return source + [f"// {prefix}{'-NEXT' if at else ''}: {escape(line)}" for at, line in enumerate(output)]

    # FileCheck goes through the output in order, so a function that the source lacks is checked where it comes.
    result: list[str] = []
    for name, lines in functions:
        places = (at for at, line in enumerate(source) if (found := FUNCTION.match(line)) and found[1] == name)
        place = next(places, 0 if result else len(source))
        result += source[:place] + checks_of_function(prefix, lines)
        source = source[place:]
    return result + source


def newest_binaries() -> Path:
    built = itertools.chain(ROOT.glob("target/*/hat"), ROOT.glob("target/*/hat-opt"))
    return max(built, key=lambda path: path.stat().st_mtime, default=ROOT / "target/release/hat").parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="+", type=Path)
    parser.add_argument(
        "--bin", type=Path, default=os.environ.get("HAT_BIN"), help="the folder of hat-opt (default: the last built)"
    )
    arguments = parser.parse_args()
    binaries = (arguments.bin or newest_binaries()).resolve()
    for test in arguments.tests:
        try:
            text = test.read_text()
            source = text.splitlines()
            for prefix, command in checked_commands(text).items():
                source = with_checks(source, prefix, run(command, test.resolve(), binaries))
            test.write_text("\n".join(source) + "\n")
        except (OSError, ValueError) as error:
            sys.exit(f"error: {test}: {error}")


if __name__ == "__main__":
    main()
