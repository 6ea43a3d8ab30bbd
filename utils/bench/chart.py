#!/usr/bin/env python3
"""Draws the speed-ups in a result file of gpu.py or cpu.py as an SVG bar chart, on standard output."""

import argparse
import itertools
import json
import math
from html import escape
from pathlib import Path

import report

PANEL, LEFT, RIGHT, TOP, ROW = 450, 140, 42, 66, 24
# A longer list is split into two panels.
ONE_PANEL = 24
MODES = {report.FAST: ("#2166ac", "--unchecked --fp contract"), report.DEFAULT: ("#92c5de", "default mode")}


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


# A kernel with its speed-up in each mode, or a heading with none.
Line = tuple[str, dict[str, float]]


def panel(lines: list[Line], left: float, low: int, high: int) -> list[str]:
    """Bars start at 1x, on a logarithmic axis from 2 ** low to 2 ** high."""

    def place(value: float) -> float:
        return left + LEFT + (PANEL - LEFT - RIGHT) * (math.log2(value) - low) / (high - low)

    shapes, bottom = [], TOP + ROW * len(lines)
    for power in range(low, high + 1):
        x, color = place(2.0**power), "#ddd" if power else "#333"
        shapes.append(f'<path d="M{x:.1f} {TOP - 4}V{bottom}" stroke="{color}"/>')
        label = f"{2**power}x" if power >= 0 else f"1/{2**-power}"
        shapes.append(text(x, bottom + 14, label, 'text-anchor="middle" font-size="10"'))
    for number, (name, modes) in enumerate(lines):
        top = TOP + ROW * number
        if not modes:
            shapes.append(f'<rect x="{left}" y="{top}" width="{PANEL - 12}" height="{ROW - 4}" fill="#eee"/>')
            shapes.append(text(left + 12, top + 14, name, 'font-weight="bold"'))
            continue
        shapes.append(text(left + LEFT - 8, top + 14, name, 'text-anchor="end"'))
        for mode, value in modes.items():
            y = top + 10 * list(MODES).index(mode)
            start, end = sorted((place(1), place(value)))
            shapes.append(f'<path d="M{start:.1f} {y}H{end:.1f}v9H{start:.1f}z" fill="{MODES[mode][0]}"/>')
            shapes.append(text(end + 4, y + 8, f"{value:.2f}", 'font-size="10"'))
    return shapes


def chart(title: str, sets: list[list[Line]]) -> str:
    lines = [line for each in sets for line in each]
    powers = [math.log2(value) for _, modes in lines for value in modes.values()]
    low, high = math.floor(min([0, *powers])), math.ceil(max([1, *powers]))
    # The second panel starts with the set that is nearest the middle.
    starts = itertools.accumulate(map(len, sets))
    split = min(starts, key=lambda start: abs(2 * start - len(lines))) if len(lines) > ONE_PANEL else len(lines)
    shapes = ['<rect width="100%" height="100%" fill="white"/>', text(12, 22, title, 'font-size="15"')]
    for number, (color, label) in enumerate(MODES.values()):
        x = 12 + 220 * number
        shapes += [f'<rect x="{x}" y="37" width="11" height="11" fill="{color}"/>', text(x + 16, 47, label)]
    for number, part in enumerate(filter(None, (lines[:split], lines[split:]))):
        shapes += panel(part, PANEL * number, low, high)
    size = f'width="{2 * PANEL}" height="{TOP + ROW * max(split, len(lines) - split) + 24}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, *shapes, "</svg>"])


def lines_of(title: str, rows: dict[str, report.Row]) -> list[Line]:
    """A heading and the kernels that have a peer, best first."""
    lines = [
        (name, modes)
        for name, row in rows.items()
        if (modes := {mode: value for mode in MODES if (value := report.speedup(row, mode))})
    ]
    timed = [mode for mode in MODES if any(mode in modes for _, modes in lines)]
    means = " and ".join(report.mean(modes.get(mode) for _, modes in lines) for mode in timed)
    lines.sort(key=lambda line: -next(iter(line[1].values())))
    return [(f"{title}: geometric mean {means}", {}), *lines] if lines else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    results = json.loads(parser.parse_args().results.read_text())
    sets = [lines for title, rows in report.by_set(results).items() if (lines := lines_of(title, rows))]
    if not sets:
        parser.error("the results compare no kernel with a peer")
    peer = "the faster OpenCL runtime" if results["target"] == "cpu" else "nvcc"
    print(chart(f"Speed-up over {peer} on {report.device(results)}", sets))


if __name__ == "__main__":
    main()
