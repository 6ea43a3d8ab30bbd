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
from wave_cases import TENSOR, WAVE

HERE = Path(__file__).resolve().parent
# The stem of each set's .wsl and .h files.
SETS = {
    "main": "kernels",
    "more": "more_kernels",
    "suite": "suite_kernels",
    "fresh": "fresh_kernels",
    "field": "field_kernels",
    "wave": "wave_kernels",
    "tensor": "tensor_kernels",
}
# The cases that are not named after their kernel.
KERNELS = {"softmax_llmc": "softmax"} | dict.fromkeys(SIZES, "matmul_naive")
KERNELS |= {
    "bf16_4000": "bf16_nn",
    "bf16_4097": "bf16_nn",
    "linear_tensor": "linear_bf16",
    "fused_attention": "attention",
}
# Those whose kernel is not in the file of their set.
SOURCES = {"linear_tensor": HERE / "suite_kernels.wsl", "fused_attention": HERE.parents[1] / "examples/attention.wsl"}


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
        return SOURCES.get(self.name, HERE / f"{SETS[self.set]}.wsl")

    @property
    def flags(self) -> list[str]:
        """What it has after those of each mode."""
        return ["--fp", "tensor"] if self.set == "tensor" else []

    @property
    def has_peer(self) -> bool:
        """Whether nvcc compiles the same statements. Other cases are compared with the library alone."""
        return self.name not in SIZES and self.set != "tensor"

    @property
    def counts(self) -> bool:
        """Whether it is a plain kernel that runs on all targets, and counts in the means."""
        return self.has_peer and self.set != "wave"


def peer_source(set_name: str) -> str:
    return (HERE / "peers.h").read_text() + (HERE / f"{SETS[set_name]}.h").read_text()


CASES = [
    Case(name, set_name, problem)
    for set_name, problems in zip(SETS, (MAIN | SIZES, MORE, SUITE, FRESH, FIELD, WAVE, TENSOR), strict=True)
    for name, problem in problems.items()
]
