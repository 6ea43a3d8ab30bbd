"""The options of gpu.py and cpu.py, and the cases and columns that they choose."""

import argparse
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from cases import CASES, HERE, SETS, Case
from report import BASELINE, CHECKED, DEFAULT, FAST, TUNED

FAST_FLAGS = ["--unchecked", "--fp", "contract"]
MODES = {FAST: FAST_FLAGS, CHECKED: ["--fp", "contract"], DEFAULT: []}
NAMES = [case.name for case in CASES]


@dataclass(frozen=True)
class Column:
    """One way to run `hat`: on the named cases, or on all if there are none."""

    title: str
    hat: str
    flags: list[str]
    cases: Collection[str] = ()
    is_tuned: bool = False


def names_among(known: Collection[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        words = [word.strip() for word in text.split(",")]
        if unknown := [word for word in words if word not in known]:
            raise argparse.ArgumentTypeError(f"nothing is named '{unknown[0]}'; there are {', '.join(known)}")
        return words

    return names


def parser(description: str | None, jobs: int, limit: int) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    add = result.add_argument
    add("--hat", default=str(HERE.parents[1] / "target/release/hat"), metavar="PATH", help="the compiler to time")
    add("--baseline", metavar="PATH", help="another hat, such as the last release, to time in the same modes")
    add("--only", type=names_among(NAMES), metavar="A,B", help="the cases to run")
    add("--set", type=names_among([*SETS, "all"]), default="all", metavar="A,B", help=f"{', '.join(SETS)} or all")
    add("--modes", type=names_among(MODES), metavar="A,B", help=f"of {', '.join(MODES)}; default: {FAST},{DEFAULT}")
    add("--quick", action="store_true", help="only hat's fast mode and the main peer")
    add("--no-peers", action="store_true", help="only hat")
    add("--restrict", action="store_true", help="add a column: the peer, told that no buffers alias")
    add("--tune", type=float, metavar="SECONDS", help="add a column for each mode, after `hat tune` for this long")
    add("--flags", action="append", default=[], metavar="'[CASES,MODE:] FLAGS'", help="add a column; repeatable")
    add("--hat-flags", type=shlex.split, default=[], metavar="FLAGS", help="add to all columns but the baseline's")
    add("--small", action="store_true", help="tiny, uneven sizes, to check results only")
    add("--scale", type=float, default=1.0, help="multiply the work of every case")
    add("--json", type=Path, metavar="PATH", help="write the results here, also during the run")
    add("--jobs", type=int, default=jobs, help="hat processes that start together; they are timed in turn")
    add("--limit", type=float, default=limit, metavar="SECONDS", help="give up on a hat process after this long")
    return result


def parse(parser: argparse.ArgumentParser, on_gpu: bool) -> argparse.Namespace:
    """Adds `cases` and `columns` to the options."""
    # argparse would take a value that starts with dashes for an option.
    words = iter(sys.argv[1:])
    joined = [f"{word}={next(words, '')}" if word in ("--flags", "--hat-flags") else word for word in words]
    options = parser.parse_args(joined)
    if not shutil.which(options.hat):
        parser.error(f"cannot run {options.hat}; build it with `make`, or give --hat")
    if options.baseline and not shutil.which(options.baseline):
        parser.error(f"cannot run the baseline {options.baseline}")
    if options.scale <= 0 or options.jobs < 1:
        parser.error("--scale and --jobs must be positive")
    # No figure comes from stored code, or from the winners of another run.
    os.environ["HAT_CACHE"] = "off"
    options.cases = chosen_cases(options, on_gpu)
    try:
        options.columns = columns(options)
    except (argparse.ArgumentTypeError, ValueError) as error:
        parser.error(f"argument --flags: {error}")
    return options


def chosen_cases(options: argparse.Namespace, on_gpu: bool) -> list[Case]:
    if options.only:
        return [case for case in CASES if case.name in options.only]
    sets = SETS if "all" in options.set else dict.fromkeys(options.set)
    return [case for name in sets for case in CASES if case.set == name and (on_gpu or case.counts)]


def columns(options: argparse.Namespace) -> list[Column]:
    modes = dict.fromkeys(options.modes or ([FAST] if options.quick else [FAST, DEFAULT]))
    own = [Column(mode, options.hat, MODES[mode] + options.hat_flags) for mode in modes]
    baseline = [Column(f"{BASELINE} {mode}", options.baseline, MODES[mode]) for mode in modes if options.baseline]
    tuned = [Column(f"{TUNED} {each.title}", each.hat, each.flags, is_tuned=True) for each in own if options.tune]
    return own + tuned + baseline + [variant(options, text) for text in options.flags]


def variant(options: argparse.Namespace, text: str) -> Column:
    """Reads `gemm,default: --widen 2`. Without names before a colon, it is for all cases and the fast mode."""
    prefix = re.match(r"([\w\s,]+):", text)
    names = names_among([*MODES, *(case.name for case in options.cases)])(prefix[1]) if prefix else []
    flags = text[prefix.end() if prefix else 0 :].strip()
    mode, *others = [name for name in names if name in MODES] or [FAST]
    if others:
        raise ValueError(f"'{text}' names more than one mode")
    title = flags if mode == FAST and flags else f"{mode}: {flags}"
    words = MODES[mode] + options.hat_flags + shlex.split(flags)
    return Column(title, options.hat, words, [name for name in names if name not in MODES])
