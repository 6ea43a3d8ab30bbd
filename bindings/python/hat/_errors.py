"""The exceptions. They pickle, so they reach the caller of a worker."""

import linecache
import re


class Error(RuntimeError):
    """A kernel could not be compiled or run. `file` and `line` say where, if the cause has a place."""

    file: str | None = None
    line: int | None = None
    column: int | None = None

    @property
    def source_line(self) -> str | None:
        """The text of that line, if it is at hand."""
        return linecache.getline(self.file or "", self.line or 0).rstrip("\n") or None


class _Rendered(Error):
    """Its message shows the places in the source. The first is its own."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        if place := re.search(r"^ *--> (.*):(\d+):(\d+)$", message, re.MULTILINE):
            self.file, self.line, self.column = place[1], int(place[2]), int(place[3])


class CompileError(_Rendered):
    """The compiler refuses the source, or an option."""


class CheckError(_Rendered):
    """The interpreter has found a race, a fault or a read of undefined memory."""


class Fault(Error):
    """A work-item failed a check or an assertion. What its launch wrote is unspecified."""

    def __init__(
        self, message: str, kernel: str, work_item: tuple[int, int, int], file: str, line: int, column: int
    ) -> None:
        super().__init__(message, kernel, work_item, file, line, column)
        self.kernel, self.work_item, self._text = kernel, work_item, message
        if file:
            self.file, self.line, self.column = file, line, column
            self._text += f"\n --> {file}:{line}:{column}"
        if self.source_line:
            self._text += f"\n{line} | {self.source_line}"

    def __str__(self) -> str:
        return self._text
