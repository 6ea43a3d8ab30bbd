"""The lit format that turns a test with `%run` into one test per way of running a kernel."""

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test


@dataclass(frozen=True)
class Variant:
    name: str
    target: str
    options: str = ""
    # The feature of the machine that it needs, and what to say without it.
    needs: tuple[str, str] | None = None


VARIANTS = [
    Variant("interp", "interp"),
    Variant("cpu", "cpu"),
    Variant("cpu-scalar", "cpu", "--widen 1"),
    Variant("cpu-v3", "cpu", "--arch x86-64-v3", ("avx2", "a processor with AVX2")),
    Variant("cpu-upstream", "cpu", "--passes canonicalize,cse,loop-invariant-code-motion"),
    Variant("cuda", "cuda", needs=("cuda", "a usable CUDA device")),
]


class VariantTest(lit.Test.Test):  # type: ignore[misc]
    def __init__(self, test: Any, variant: Variant) -> None:
        config = copy.copy(test.config)
        command = f"hat run --target {variant.target} {variant.options}".strip()
        config.substitutions = [*config.substitutions, (r"%run\b", command), (r"%target\b", variant.target)]
        super().__init__(test.suite, test.path_in_suite, config)
        self.variant = variant

    def getFullName(self) -> str:
        return f"{super().getFullName()} on {self.variant.name}"

    def getExecPath(self) -> str:
        """A folder per variant, so that `%t` differs."""
        path = Path(super().getExecPath())
        return str(path.parent / self.variant.name / path.name)


class VariantFormat(lit.formats.ShTest):  # type: ignore[misc]
    def __init__(self) -> None:
        """The tests are written for bash. lit 23 refuses that as an argument, unless it is forced."""
        super().__init__()
        self.execute_external = True

    def getTestsForPath(self, *arguments: Any) -> Iterator[Any]:
        for test in super().getTestsForPath(*arguments):
            text = Path(test.getSourcePath()).read_text(errors="replace")
            if not re.search(r"(RUN|DEFINE):.*%run\b", text):
                yield test
                continue
            known = {variant.name: variant for variant in VARIANTS}
            listed = re.search(r"VARIANTS:(.*)", text)
            for name in listed[1].replace(",", " ").split() if listed else known:
                if name not in known:
                    raise ValueError(f"{test.getSourcePath()}: no variant '{name}'; there are {', '.join(known)}")
                yield VariantTest(test, known[name])

    def execute(self, test: Any, lit_config: Any) -> Any:
        if isinstance(test, VariantTest) and test.variant.needs:
            feature, description = test.variant.needs
            if feature not in test.config.available_features:
                return lit.Test.Result(lit.Test.UNSUPPORTED, f"The commands need {description}")
        return super().execute(test, lit_config)
