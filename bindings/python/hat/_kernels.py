"""Files of kernels, and their options."""

import hashlib
import json
import linecache
import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypedDict, Unpack

from . import _native
from ._errors import CheckError


class Options(TypedDict, total=False):
    """Those of the command line, with `_` for `-`. `None` leaves one out."""

    target: Literal["auto", "cpu", "cuda", "hip", "interp"] | None
    arch: str | None
    threads: int | None
    language: Literal["wsl", "mlir"] | None
    define: Mapping[str, int | float | bool | str] | None
    unchecked: bool | None
    fp: Literal["strict", "contract", "tensor"] | None
    widen: int | Sequence[int] | None
    schedule: str | None
    untuned: bool | None
    line_tables: bool | None
    passes: str | Sequence[str] | None
    passes_after: Mapping[str, str] | None
    disable_pass: str | Sequence[str] | None
    pipeline: str | None
    dump_dir: str | os.PathLike[str] | None
    step_limit: int | None


class Timing(NamedTuple):
    """What `Kernel.bench` has measured."""

    device: str
    median_ms: float
    min_ms: float
    runs: int


def words_of(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise TypeError(f"there is no option `{name}`; the options are {', '.join(Options.__annotations__)}")
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, Mapping):
            yield from (f"{flag}={key}={each}" for key, each in value.items())
        elif isinstance(value, list | tuple):
            values = [",".join(map(str, value))] if name == "widen" else value
            yield from (f"{flag}={each}" for each in values)
        elif value is not None and value is not False:
            yield flag if value is True else f"{flag}={value}"


class Kernels:
    """The kernels and plain functions of a file, as attributes and by name. Iterating gives the names of the kernels.

    It pickles as its source and options.
    """

    def __init__(self, name: str, contents: bytes, words: tuple[str, ...]) -> None:
        self._recipe = (name, contents, words)
        if b"\0" not in contents[:16]:
            # Errors find their lines here, as tracebacks do, wherever the file is by then.
            lines = [line.decode("utf-8-sig", "replace") for line in contents.splitlines(keepends=True)]
            linecache.cache[name] = (len(contents), None, lines, name)
        self._unit = _native.Unit(name, contents, words)
        self._kernels, self._functions, self._warnings = self._unit.contents()
        self._made: dict[str, Kernel] = {}

    def __getitem__(self, name: str) -> "Kernel":
        if name not in self._kernels and name not in self._functions:
            raise KeyError(f"{self._recipe[0]} has no kernel `{name}`; it has: {', '.join(self)}")
        return self._made.get(name) or self._made.setdefault(name, Kernel(self, name))

    def __getattr__(self, name: str) -> "Kernel":
        try:
            kernel = self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None
        setattr(self, name, kernel)
        return kernel

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels or self._functions)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        return f"<hat.Kernels of {self._recipe[0]}: {', '.join(self)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, self._recipe


@lru_cache(maxsize=64)
def restore(name: str, contents: bytes, words: tuple[str, ...]) -> Kernels:
    """A worker that is sent the same kernels for each task loads them once."""
    return Kernels(name, contents, words)


class Kernel(_native.Kernel):
    """Calling it launches it on the device of its arrays, and compiles it for that at first.

    Arguments go by position or by name. `global_size` is the length of the first array unless it is given.
    """

    def __new__(cls, kernels: Kernels, name: str) -> Self:
        return super().__new__(cls, kernels._unit, name)

    def __init__(self, kernels: Kernels, name: str) -> None:
        self._kernels, self.name = kernels, name

    def _unit_with(self, options: Mapping[str, Any]) -> _native.Unit:
        name, contents, words = self._kernels._recipe
        return _native.Unit(name, contents, [*words, *words_of(options)])

    def ir(self, after: str | None = None, **options: Unpack[Options]) -> str:
        """The MLIR of the file, or that of this kernel after a pass."""
        return self._unit_with(options).emit(self.name, "mlir", after)

    def assembly(self, **options: Unpack[Options]) -> str:
        """Assembly for the host, or with `arch="sm_90"` PTX. It needs no device."""
        return self._unit_with(options).emit(self.name, "asm", None)

    def explain(self, /, *args: Any, **keywords: Any) -> str:
        """What the compiler does and why: for the launch with these arguments, or without any for a large one."""
        return self._explain(args, keywords) if args or keywords else self._kernels._unit.explain(self.name)

    def check(self, /, *args: Any, **keywords: Any) -> None:
        """Interprets this launch on copies of the arrays, and raises `CheckError` with what it finds."""
        errors, doubts = self._check(args, keywords)
        if errors:
            raise CheckError(errors)
        for doubt in doubts:
            warnings.warn(doubt, RuntimeWarning, stacklevel=2)

    def bench(self, /, *args: Any, runs: int | None = None, **keywords: Any) -> Timing:
        """Times this launch on the device. The arrays stay as they are."""
        return Timing(*self._bench(args, keywords, runs))

    def tune(self, /, *args: Any, budget: float = 10, **keywords: Any) -> dict[str, Any]:
        """Searches for the fastest schedule for this many seconds, and gives the object of `hat tune --json`.

        Later launches of this size use the winner. The arrays stay as they are.
        """
        if not budget > 0:
            raise ValueError(f"budget is a time in seconds above 0, not {budget}")
        return dict(json.loads(self._tune(args, keywords, timedelta(seconds=budget))))

    def __repr__(self) -> str:
        return f"<hat.Kernel {self.name} of {self._kernels._recipe[0]}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernels.__getitem__, (self._kernels, self.name)


def opened(name: str, contents: bytes, options: Mapping[str, Any]) -> Kernels:
    kernels = Kernels(name, contents, tuple(words_of(options)))
    if kernels._warnings:
        warnings.warn(kernels._warnings, SyntaxWarning, stacklevel=3)
    return kernels


def load(path: str | os.PathLike[str], **options: Unpack[Options]) -> Kernels:
    """Reads a file of WSL or MLIR, or a bundle."""
    return opened(os.fspath(path), Path(path).read_bytes(), options)


def compile(source: str | bytes, **options: Unpack[Options]) -> Kernels:
    """Reads WSL or MLIR from a text, or the bytes of any file that `load` takes."""
    if isinstance(source, str):
        is_mlir = re.search(r"\b(func|gpu)\.func\b", source)
        options["language"] = options.get("language") or ("mlir" if is_mlir else "wsl")
        source = source.encode()
    return opened(f"<source {hashlib.sha256(source).hexdigest()[:8]}>", source, options)
