"""Runs lit, by default on the whole suite, and ends with one line of counts."""

import contextlib
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import lit.main
from variants import NEEDS

SUITE = Path(__file__).resolve().parent.parent
OUTCOMES = {"PASS": "passed", "XFAIL": "passed", "UNSUPPORTED": "skipped", "SKIPPED": "skipped", "EXCLUDED": "excluded"}


def main() -> int:
    arguments = sys.argv[1:]
    if not any(Path(argument).resolve().is_relative_to(SUITE) for argument in arguments if os.path.exists(argument)):
        arguments.append(str(SUITE))
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        sys.argv = ["lit", "--succinct", "--verbose", "--no-progress-bar", f"--output={report}", *arguments]
        with contextlib.suppress(SystemExit):
            lit.main.main()
        if not report.exists():
            return 2
        tests = json.loads(report.read_text())["tests"]
    counts = Counter(OUTCOMES.get(test["code"], "failed") for test in tests)
    reasons = Counter(test["output"] for test in tests if test["code"] == "UNSUPPORTED")
    for reason, count in reasons.items():
        if reason.startswith(NEEDS):
            print(f"{count} skipped tests need {reason.removeprefix(NEEDS)}")
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
