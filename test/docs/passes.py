# RUN: %python %root/utils/pass-docs.py | diff -u %root/docs/passes.md -
# RUN: hat-opt --help | %python %s
"""The page on passes is current (if not: make docs), and has each pass and option that hat-opt has."""

import re
import sys

from harness import ROOT

page = (ROOT / "docs/passes.md").read_text()
sections = {part.split("\n")[0].strip("`"): part for part in page.split("\n## ")}
listed = re.findall(r"^ +--(hat-[\w-]+) +- +(.*)\n((?: {8}--.*\n)*)", sys.stdin.read(), re.MULTILINE)
assert any(options for _, _, options in listed)
for name, summary, options in listed:
    assert f"| {summary} |" in page, name
    for option, meaning in re.findall(r"--([\w-]+)\S* +- +(.*)", options):
        section = sections["Pipelines" if name.endswith("-pipeline") else name]
        assert re.search(rf"\| `{option}` \|.*\| {re.escape(meaning)} \|", section), (name, option)
