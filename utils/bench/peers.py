"""How a peer is timed and verified, on any device."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from arrays import Array, Tolerance, from_bf16
from cases import Case
from launch import Measurement
from problem import Problem, Shape

RUNS, TRIAL_RUNS = 11, 2
Action = Callable[[], object]
# Gives the median time in ms of a launch, from a number of runs. The second action comes before each, untimed.
Clock = Callable[[Action, int, Action], float]
Peers = Callable[[Case, Problem], dict[str, Measurement]]


@dataclass
class Candidate:
    """One way to launch a kernel, such as with one group size."""

    label: str
    launch: Action
    restore: Action
    download: Callable[[str], Array]


def attempt(measure: Callable[[], Measurement]) -> Measurement:
    """Turns a failure into a result, so that the other cases still run."""
    try:
        return measure()
    except Exception as error:
        return {"error": " ".join(f"{type(error).__name__}: {error}".split())[:300]}


def groups(grid: Shape, group: Shape) -> Shape:
    return tuple(-(-size // side) for size, side in zip(grid, group, strict=True))


def label(group: Shape | None) -> str:
    return "x".join(map(str, group)) if group else "auto"


def best(
    clock: Clock, problem: Problem, candidates: Iterable[Candidate], tolerance: Tolerance | None = None
) -> Measurement:
    """Tries each candidate, then times the fastest and verifies what it wrote."""
    trials, refusal = [], None
    for candidate in candidates:
        # A group may need more registers than there are. That is no error while another one runs.
        try:
            trials.append((clock(candidate.launch, TRIAL_RUNS, candidate.restore), candidate))
        except Exception as error:
            refusal = error
    if refusal and not trials:
        raise refusal
    _, fastest = min(trials, key=lambda trial: trial[0])
    result: Measurement = {"median_ms": clock(fastest.launch, RUNS, fastest.restore), "group": fastest.label}
    result["tried"] = {candidate.label: ms for ms, candidate in trials}
    wrong = problem.verify(fastest.download, tolerance)
    return result | {"error": wrong} if wrong else result


def library(
    clock: Clock,
    problem: Problem,
    operation: Callable[[Any], Any],
    convert: Callable[[str, Array], Any],
    download: Callable[[Any], Array],
) -> Measurement:
    """`convert` makes a buffer into the library's array, and `download` its result into NumPy's."""
    buffers = problem.buffers()
    args = {name: convert(name, value) if name in buffers else value.item() for name, value in problem.args.items()}
    arguments = SimpleNamespace(**args)
    result: Measurement = {"median_ms": clock(lambda: operation(arguments), RUNS, lambda: None)}
    expected = next(iter(problem.expected.values()))
    expected = from_bf16(expected) if expected.dtype == np.uint16 else expected
    has_bf16 = any(array.dtype == np.uint16 for array in buffers.values())
    wrong = Tolerance.around(expected, 1e-2 if has_bf16 else 1e-3).difference(download(operation(arguments)), expected)
    return result | {"error": wrong} if wrong else result
