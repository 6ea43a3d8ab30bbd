#!/usr/bin/env python3
"""Draws the speed-ups in a result file of gpu.py or cpu.py as an SVG bar chart, on standard output."""

import argparse
import json
import math
from html import escape
from pathlib import Path

import report

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 150, 60, 64, 30
MODES = {report.FAST: ("#2166ac", "--unchecked --fp contract"), report.DEFAULT: ("#92c5de", "default mode")}


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def chart(title: str, speedups: dict[str, dict[str, float]]) -> str:
    """Bars start at 1x, on a logarithmic axis."""
    powers = [math.log2(value) for modes in speedups.values() for value in modes.values()]
    low, high = math.floor(min([0, *powers])), math.ceil(max([1, *powers]))
    bottom = TOP + ROW * len(speedups)

    def place(value: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (math.log2(value) - low) / (high - low)

    shapes = ['<rect width="100%" height="100%" fill="white"/>', text(12, 22, title, 'font-size="15"')]
    for number, (color, label) in enumerate(MODES.values()):
        x: float = LEFT + 220 * number
        shapes += [f'<rect x="{x}" y="37" width="11" height="11" fill="{color}"/>', text(x + 16, 47, label)]
    for power in range(low, high + 1):
        x, color = place(2.0**power), "#ddd" if power else "#333"
        shapes.append(f'<path d="M{x:.1f} {TOP - 4}V{bottom}" stroke="{color}"/>')
        shapes.append(text(x, bottom + 16, f"{2.0**power:g}x", 'text-anchor="middle"'))
    for number, (name, modes) in enumerate(speedups.items()):
        shapes.append(text(LEFT - 10, TOP + ROW * number + 16, name, 'text-anchor="end"'))
        for mode, value in modes.items():
            y = TOP + ROW * number + 12 * list(MODES).index(mode)
            start, end = sorted((place(1), place(value)))
            shapes.append(f'<path d="M{start:.1f} {y}H{end:.1f}v11H{start:.1f}z" fill="{MODES[mode][0]}"/>')
            shapes.append(text(end + 4, y + 9.5, f"{value:.2f}", 'font-size="10"'))
    size = f'width="{WIDTH}" height="{bottom + 28}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, *shapes, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    results = json.loads(parser.parse_args().results.read_text())
    speedups = {
        name: modes
        for name, row in results["cases"].items()
        if (modes := {mode: value for mode in MODES if (value := report.speedup(row, mode))})
    }
    if not speedups:
        parser.error("the results compare no kernel with a peer")
    peer = "the faster OpenCL runtime" if results["target"] == "cpu" else "nvcc"
    print(chart(f"Speed-up over {peer} on {report.device(results)}", speedups))


if __name__ == "__main__":
    main()
