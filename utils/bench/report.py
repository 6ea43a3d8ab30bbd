"""Derives figures from the results and writes them as Markdown. A wrong result counts in no figure."""

import statistics
from collections.abc import Iterable
from typing import Any

Results = dict[str, Any]
Row = dict[str, Any]

FAST, CHECKED, DEFAULT = "fast", "checked", "default"
BASELINE, RESTRICT, LIBRARY, ROOF = "baseline", "restrict", "library", "copy roof"
TUNED = "tuned"


def time_of(measurement: dict[str, Any] | None) -> float | None:
    return None if not measurement or "error" in measurement else float(measurement["median_ms"])


def ratio(a: float | None, b: float | None) -> float | None:
    return a / b if a and b else None


def by_set(results: Results) -> dict[str, dict[str, Row]]:
    sets: dict[str, dict[str, Row]] = {}
    for name, row in results["cases"].items():
        sets.setdefault(row["set"], {})[name] = row
    return sets


def counted(results: Results) -> dict[str, dict[str, Row]]:
    """The rows that count in the means: of each set and, if there are several, of all."""
    sets = by_set(results)
    sets |= {"all": results["cases"]} if len(sets) > 1 else {}
    return {title: {name: row for name, row in rows.items() if row["counts"]} for title, rows in sets.items()}


def hat_ms(results: Results, name: str, column: str = FAST) -> float | None:
    return time_of(results["cases"].get(name, {}).get("hat", {}).get(column))


def peer_ms(results: Results, name: str, peer: str) -> float | None:
    return time_of(results["cases"].get(name, {}).get("peers", {}).get(peer))


def speedup(row: Row, column: str = FAST) -> float | None:
    """Against the fastest peer that compiles the same source."""
    times = [ms for peer in row["peers"].values() if peer.get("same_source") and (ms := time_of(peer))]
    return ratio(min(times, default=None), time_of(row["hat"].get(column)))


def comparisons(row: Row) -> dict[tuple[str, str], float | None]:
    """The speed-ups of a case, by mode and by what it is compared with."""
    found = {}
    for mode in (FAST, CHECKED, DEFAULT):
        own = time_of(row["hat"].get(mode))
        found[mode, "peer"] = speedup(row, mode)
        found[mode, "peer with restrict"] = ratio(time_of(row["peers"].get(RESTRICT)), own)
        found[mode, BASELINE] = ratio(time_of(row["hat"].get(f"{BASELINE} {mode}")), own)
        tuned = f"{TUNED} {mode}"
        found[tuned, "untuned"] = ratio(own, time_of(row["hat"].get(tuned)))
        found[tuned, "peer"] = speedup(row, tuned)
    return found


def times(value: float | None) -> str:
    return f"{value:.2f}x" if value else "-"


def mean(values: Iterable[float | None]) -> str:
    """The geometric mean, with a note if some values are missing."""
    values = list(values)
    known = [value for value in values if value]
    if not known:
        return "-"
    note = "" if len(known) == len(values) else f" ({len(known)} of {len(values)})"
    return times(statistics.geometric_mean(known)) + note


def add_measure(results: Results, name: str, value: str | None, target: str = "") -> None:
    if value and value != "-":
        results["measures"].append({"name": name, "value": value, "target": target})


def percent(value: float | None) -> str | None:
    return f"{value:.0%}" if value else None


def add_comparisons(results: Results, library_shares: dict[str, tuple[str, str]]) -> None:
    """`library_shares` has the library's name and the target, by case."""
    for title, rows in counted(results).items():
        overhead = mean(ratio(hat_ms(results, name, CHECKED), hat_ms(results, name)) for name in rows)
        add_measure(results, f"Time with checks over time without, {title}", overhead, "at most 1.10x")
    for name, (library, target) in library_shares.items():
        share = ratio(peer_ms(results, name, LIBRARY), hat_ms(results, name))
        add_measure(results, f"{name}: share of {library}", percent(share), f"at least {target}")
    losses = [
        f"{name} {mode} {times(value)}"
        for name, row in results["cases"].items()
        for (mode, against), value in comparisons(row).items()
        if against == BASELINE and value and value < 0.95
    ]
    add_measure(results, "Below 0.95x of the baseline", ", ".join(losses), "none")


def add_slowest(results: Results, name: str, ms: dict[str, float], target: str = "") -> None:
    if ms:
        slowest = max(ms, key=lambda case: ms[case])
        value = f"{statistics.median(ms.values()):.0f} ms; {ms[slowest]:.0f} ms ({slowest})"
        add_measure(results, f"{name}: median; slowest", value, target)


def add_compile_times(results: Results, name: str, target: str = "") -> None:
    for mode in (FAST, DEFAULT):
        runs = {case: row["hat"].get(mode, {}) for case, row in results["cases"].items()}
        ms = {case: run["compile_ms"] for case, run in runs.items() if "compile_ms" in run}
        add_slowest(results, f"{name}, {mode}", ms, target)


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


def table(rows: list[dict[str, str]]) -> str:
    """Leaves out the columns in which no row has a value."""
    header = [title for title in rows[0] if any(row[title] != "-" for row in rows)]
    lines = [header, ["---"] * len(header), *([row[title] for title in header] for row in rows)]
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


def device(results: Results) -> str:
    found = (value.get("device") for row in results["cases"].values() for value in row["hat"].values())
    return str(next(filter(None, found), results["target"]))


def resources(run: dict[str, Any]) -> dict[str, str]:
    used = "{registers}, {spills}, {threadgroup_bytes}".format(**run) if "registers" in run else "-"
    return {"Registers, spills, tile bytes": used}


def time_rows(rows: dict[str, Row], columns: list[str]) -> list[dict[str, str]]:
    peers = dict.fromkeys(peer for row in rows.values() for peer in row["peers"])
    return [
        {"Kernel": name}
        | {f"hat {column}": cell(row["hat"].get(column)) for column in columns}
        | {peer: cell(row["peers"].get(peer)) for peer in peers}
        | {f"Speed-up, {mode}": times(speedup(row, mode)) for mode in (FAST, DEFAULT)}
        | {"Peer's group": next((peer["group"] for peer in row["peers"].values() if peer.get("same_source")), "-")}
        | resources(row["hat"].get(FAST, {}))
        for name, row in rows.items()
    ]


def variant_rows(results: Results) -> list[dict[str, str]]:
    """A line for each run with flags of its own."""
    return [
        {"Kernel": name, "Flags": column, "Time": cell(run)}
        | {"Against fast": times(ratio(hat_ms(results, name), time_of(run))), "Speed-up": times(speedup(row, column))}
        | resources(run)
        for name, row in results["cases"].items()
        for column, run in row["hat"].items()
        if column not in results["columns"] or column.startswith("-")
    ]


def tuning_rows(results: Results) -> list[dict[str, str]]:
    """A line for each search. The gain is that between the two runs of `hat bench`."""
    return [
        {"Kernel": name, "Mode": column, "Gain": times(comparisons(row)[column, "untuned"])}
        | {"Timed": str(len(search["trials"])), "Default": search["default"]["schedule"], "Winner": search["schedule"]}
        for name, row in results["cases"].items()
        for column, run in row["hat"].items()
        if (search := run.get("search"))
    ]


def summary_rows(results: Results) -> list[dict[str, str]]:
    lines = []
    for title, rows in counted(results).items():
        found = {name: comparisons(row) for name, row in rows.items()}
        for mode, against in next(iter(found.values()), {}):
            values = {name: each[mode, against] for name, each in found.items()}
            if known := {name: value for name, value in values.items() if value}:
                worst = min(known, key=lambda name: known[name])
                lines.append(
                    {"Set": title, "Mode": mode, "Against": against, "Geometric mean": mean(values.values())}
                    | {"Median": times(statistics.median(known.values())), "Worst": f"{times(known[worst])} ({worst})"}
                    | {"Below 0.9x": f"{sum(value < 0.9 for value in known.values())} of {len(known)}"}
                )
    return lines


def markdown(results: Results) -> str:
    scale = "" if results["scale"] == 1 else f", at {results['scale']:g} of the full size"
    parts = [f"Median times in ms on {device(results)}{', at small sizes' if results['small'] else scale}."]
    for title, rows in by_set(results).items():
        parts += [f"Set `{title}`:", table(time_rows(rows, results["columns"]))]
    measures = [
        {"Measure": each["name"], "Result": each["value"], "Target": each["target"] or "-"}
        for each in results["measures"]
    ]
    tables = (variant_rows(results), tuning_rows(results), summary_rows(results), measures)
    parts += [table(lines) for lines in tables if lines]
    wrong = failures(results)
    parts.append("\n".join(f"- FAILED {text}" for text in wrong) if wrong else "Every output matches its reference.")
    return "\n\n".join(parts)
