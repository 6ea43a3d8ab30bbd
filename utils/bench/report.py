"""Derives figures from the results and writes them as Markdown. A wrong result counts in no figure."""

import statistics
from collections.abc import Iterable
from typing import Any

Results = dict[str, Any]
Row = dict[str, Any]

FAST, CHECKED, DEFAULT = "fast", "checked", "default"


def time_of(measurement: dict[str, Any] | None) -> float | None:
    return None if not measurement or "error" in measurement else float(measurement["median_ms"])


def ratio(a: float | None, b: float | None) -> float | None:
    return a / b if a and b else None


def rows_of(results: Results, *sets: str) -> dict[str, Row]:
    return {name: row for name, row in results["cases"].items() if row["set"] in sets}


def hat_ms(results: Results, name: str, column: str = FAST) -> float | None:
    return time_of(results["cases"].get(name, {}).get("hat", {}).get(column))


def peer_ms(results: Results, name: str, peer: str) -> float | None:
    return time_of(results["cases"].get(name, {}).get("peers", {}).get(peer))


def speedup(row: Row, column: str = FAST) -> float | None:
    """Against the fastest peer that compiles the same source."""
    times = [ms for peer in row["peers"].values() if peer.get("same_source") and (ms := time_of(peer))]
    return ratio(min(times, default=None), time_of(row["hat"].get(column)))


def mean(values: Iterable[float | None]) -> str:
    """The geometric mean, with a note if some values are missing."""
    values = list(values)
    known = [value for value in values if value]
    if not known:
        return "-"
    note = "" if len(known) == len(values) else f" ({len(known)} of {len(values)})"
    return f"{statistics.geometric_mean(known):.2f}x{note}"


def add_measure(results: Results, name: str, value: str | None, target: str = "") -> None:
    if value and value != "-":
        results["measures"].append({"name": name, "value": value, "target": target})


def percent(value: float | None) -> str | None:
    return f"{value:.0%}" if value else None


def add_comparisons(results: Results, peer: str, mean_target: str, worst_target: str) -> None:
    for name, targets in (("main", (mean_target, worst_target)), ("more", ("", "at least 0.91x"))):
        rows = rows_of(results, name)
        label = f"{len(rows)} {name} kernels"
        speedups = {kernel: speedup(row) for kernel, row in rows.items()}
        add_measure(results, f"Geometric mean against {peer}, {label}", mean(speedups.values()), targets[0])
        if known := [(value, kernel) for kernel, value in speedups.items() if value]:
            add_measure(results, f"Worst against {peer}, {label}", "{:.2f}x ({})".format(*min(known)), targets[1])
        overhead = mean(ratio(hat_ms(results, kernel, CHECKED), hat_ms(results, kernel)) for kernel in rows)
        add_measure(results, f"Time with checks over time without, {label}", overhead, "at most 1.10x")


def add_slowest(results: Results, name: str, times: dict[str, float], target: str = "") -> None:
    if times:
        slowest = max(times, key=lambda kernel: times[kernel])
        value = f"{statistics.median(times.values()):.0f} ms; {times[slowest]:.0f} ms ({slowest})"
        add_measure(results, f"{name}: median; slowest", value, target)


def compile_times(results: Results) -> dict[str, float]:
    fast = {name: row["hat"].get(FAST, {}) for name, row in results["cases"].items()}
    return {name: measurement["compile_ms"] for name, measurement in fast.items() if "compile_ms" in measurement}


def cell(measurement: dict[str, Any] | None) -> str:
    if not measurement:
        return "-"
    if "median_ms" not in measurement:
        return "FAILED"
    ms = measurement["median_ms"]
    return f"{ms:.{3 if ms < 10 else 1}f}" + (" WRONG" if "error" in measurement else "")


def line(name: str, row: Row) -> str:
    return f"{name}: " + ", ".join(f"{column} {cell(value)}" for column, value in (row["hat"] | row["peers"]).items())


def failures(results: Results) -> list[str]:
    return list(results["errors"]) + [
        f"{name}, {column}: {measurement['error']}"
        for name, row in results["cases"].items()
        for column, measurement in (row["hat"] | row["peers"]).items()
        if "error" in measurement
    ]


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(["| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows]])


def device(results: Results) -> str:
    found = (value.get("device") for row in results["cases"].values() for value in row["hat"].values())
    return str(next(filter(None, found), results["target"]))


def resources(row: Row) -> str:
    used = row["hat"].get(FAST, {})
    return "{registers}, {spills}, {threadgroup_bytes}".format(**used) if "registers" in used else "-"


def markdown(results: Results) -> str:
    scale = "" if results["scale"] == 1 else f", at {results['scale']:g} of the full size"
    parts, columns = [f"Median times in ms on {device(results)}{scale}."], results["columns"]
    for rows in filter(None, (rows_of(results, "main", "sizes"), rows_of(results, "more"))):
        peers = list(dict.fromkeys(peer for row in rows.values() for peer in row["peers"]))
        header = ["Kernel", *(f"hat {column}" for column in columns), *peers, "Speed-up"]
        body = [
            [name, *(cell(row["hat"].get(column)) for column in columns)]
            + [*(cell(row["peers"].get(peer)) for peer in peers), mean([speedup(row)])]
            for name, row in rows.items()
        ]
        means = [mean(speedup(row, column) for row in rows.values() if row["set"] != "sizes") for column in columns]
        if set(means) != {"-"}:
            body.append(["Mean speed-up", *means] + [""] * (len(peers) + 1))
        if any(resources(row) != "-" for row in rows.values()):
            header.append("Registers, spills, tile bytes")
            used = [*map(resources, rows.values()), ""]
            body = [[*cells, text] for cells, text in zip(body, used, strict=False)]
        parts.append(table(header, body))
    if measures := [list(measure.values()) for measure in results["measures"]]:
        parts.append(table(["Measure", "Result", "Target"], measures))
    wrong = failures(results)
    parts.append("\n".join(f"- FAILED {text}" for text in wrong) if wrong else "Every output matches its reference.")
    return "\n\n".join(parts)
