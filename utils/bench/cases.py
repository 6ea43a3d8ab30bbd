"""The list of cases. Each is a kernel of a set, and a way to make its problem."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from field_cases import FIELD
from fresh_cases import FRESH
from main_cases import MAIN, SIZES
from more_cases import MORE
from problem import Problem, Sizes
from suite_cases import SUITE

HERE = Path(__file__).resolve().parent
# The stem of each set's .wsl and .h files.
SETS = {
    "main": "kernels",
    "more": "more_kernels",
    "suite": "suite_kernels",
    "fresh": "fresh_kernels",
    "field": "field_kernels",
}
# The cases that are not named after their kernel.
KERNELS = {"softmax_llmc": "softmax"} | dict.fromkeys(SIZES, "matmul_naive")


@dataclass(frozen=True)
class Case:
    name: str
    set: str
    problem: Callable[[Sizes], Problem]

    @property
    def kernel(self) -> str:
        return KERNELS.get(self.name, self.name)

    @property
    def source(self) -> Path:
        return HERE / f"{SETS[self.set]}.wsl"

    @property
    def counts(self) -> bool:
        """Another size of a kernel is compared with the library alone, and counts in no mean."""
        return self.name not in SIZES


def peer_source(set_name: str) -> str:
    return (HERE / "peers.h").read_text() + (HERE / f"{SETS[set_name]}.h").read_text()


CASES = [
    Case(name, set_name, problem)
    for set_name, problems in zip(SETS, (MAIN | SIZES, MORE, SUITE, FRESH, FIELD), strict=True)
    for name, problem in problems.items()
]
