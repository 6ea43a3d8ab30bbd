"""The lit format that turns a test with `%run` into one test per way of running a kernel."""

import copy
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test

# How the output of a skipped variant starts.
NEEDS = "The commands need "


@dataclass(frozen=True)
class Variant:
    name: str
    target: str
    options: str = ""
    # The feature of the machine that it needs, and what to say without it.
    needs: tuple[str, str] | None = None
    environment: Mapping[str, str] = field(default_factory=dict)


VARIANTS = [
    Variant("interp", "interp"),
    Variant("cpu", "cpu"),
    Variant("cpu-scalar", "cpu", "--widen 1"),
    Variant("cpu-v3", "cpu", "--arch x86-64-v3", ("avx2", "a processor with AVX2")),
    Variant("cpu-upstream", "cpu", "--passes canonicalize,cse,loop-invariant-code-motion"),
    Variant("cuda", "cuda", needs=("cuda", "a usable CUDA device; see `hat devices`")),
]


def under_qemu(runner: Path) -> Variant:
    needs = ("qemu-aarch64", "QEMU and the runtime for AArch64; run 'make aarch64'")
    return Variant("aarch64", "cpu", "--arch aarch64", needs, {"HAT_CPU_RUNNER": str(runner)})


def emulated(arch: str, libraries: str) -> Variant:
    """An AMD GPU in the emulator, which is in the folder `libraries`."""
    environment = {"HAT_EMULATOR_ARCH": arch, "LD_LIBRARY_PATH": libraries}
    return Variant(arch, "hip", needs=("amd-emulator", "the AMD emulator and ld.lld"), environment=environment)


class VariantTest(lit.Test.Test):  # type: ignore[misc]
    def __init__(self, test: Any, variant: Variant, is_first: bool) -> None:
        config = copy.copy(test.config)
        command = f"hat run --target {variant.target} {variant.options}".strip()
        config.substitutions = [*config.substitutions, (r"%run\b", command), (r"%target\b", variant.target)]
        config.substitutions.append((r"%once\b", "" if is_first else ":"))
        config.environment = {**config.environment, **variant.environment}
        super().__init__(test.suite, test.path_in_suite, config)
        self.variant = variant

    def getFullName(self) -> str:
        return f"{super().getFullName()} on {self.variant.name}"

    def getExecPath(self) -> str:
        """A folder per variant, so that `%t` differs."""
        path = Path(super().getExecPath())
        return str(path.parent / self.variant.name / path.name)


class VariantFormat(lit.formats.ShTest):  # type: ignore[misc]
    def __init__(self, variants: list[Variant]) -> None:
        """The tests are written for bash. lit 23 refuses that as an argument, unless it is forced."""
        super().__init__()
        self.execute_external = True
        self.variants = variants
        self.by_name = {variant.name: [variant] for variant in variants}
        self.by_name["hip"] = [variant for variant in variants if variant.target == "hip"]
        self.by_name["gpu"] = self.by_name["cuda"] + self.by_name["hip"]

    def getTestsForPath(self, *arguments: Any) -> Iterator[Any]:
        for test in super().getTestsForPath(*arguments):
            text = Path(test.getSourcePath()).read_text(errors="replace")
            if not re.search(r"(RUN|DEFINE):.*%run\b", text):
                yield test
                continue
            listed, known = re.search(r"VARIANTS:(.*)", text), self.by_name
            names = listed[1].replace(",", " ").split() if listed else [variant.name for variant in self.variants]
            if unknown := [name for name in names if name not in known]:
                raise ValueError(f"{test.getSourcePath()}: no variant '{unknown[0]}'; there are {', '.join(known)}")
            for position, variant in enumerate(variant for name in names for variant in known[name]):
                yield VariantTest(test, variant, position == 0)

    def execute(self, test: Any, lit_config: Any) -> Any:
        if isinstance(test, VariantTest) and test.variant.needs:
            feature, description = test.variant.needs
            if feature not in test.config.available_features:
                return lit.Test.Result(lit.Test.UNSUPPORTED, NEEDS + description)
        return super().execute(test, lit_config)
