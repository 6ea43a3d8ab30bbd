"""A launch with its inputs, and the outputs that it must give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from arrays import F32, I32, Array, Tolerance, scalars, zeros_like

Shape = tuple[int, ...]
ROUNDING = Tolerance(relative=2e-6)
LONG_SUM = Tolerance(relative=5e-5)


@dataclass
class Problem:
    grid: Shape
    # In the order of the parameters.
    args: dict[str, Any]
    expected: dict[str, Array]
    # What the peers take after `args`.
    lengths: Shape = ()
    # The peers' group size, where they have no choice.
    local: Shape | None = None
    # For all outputs, or for each.
    tolerance: Tolerance | dict[str, Tolerance] = field(default_factory=Tolerance)
    # The reference rounds as the kernel is written, so hat's default mode must equal it.
    same_rounding: bool = False
    # Scalars in an element of the buffers that start as zero.
    lanes: int = 1
    # The bytes that the kernel must move, if it touches only a part of its buffers.
    touched: int | None = None

    def buffers(self) -> dict[str, Array]:
        return {name: value for name, value in self.args.items() if isinstance(value, np.ndarray)}

    def starts_as_zero(self, name: str) -> bool:
        return not any(self.args[name].strides)

    def moved_bytes(self) -> int:
        updated = [array for name, array in self.expected.items() if not self.starts_as_zero(name)]
        return self.touched or sum(array.nbytes for array in [*self.buffers().values(), *updated])

    def peer_args(self, buffers: dict[str, Any]) -> list[Any]:
        return [buffers.get(name, value) for name, value in self.args.items()] + [I32(n) for n in self.lengths]

    def verify(self, outputs: Callable[[str], Array], tolerance: Tolerance | None = None) -> str | None:
        """Describes the first wrong output."""
        for name, expected in self.expected.items():
            own = self.tolerance[name] if isinstance(self.tolerance, dict) else self.tolerance
            if difference := (tolerance or own).difference(outputs(name), expected):
                return f"{name}: {difference}"
        return None


@dataclass(frozen=True)
class Output:
    """An argument that the kernel must leave as `after`. It starts as `before`, or else as zero."""

    after: Array
    before: Array | None = None


def launch_of(grid: Shape, local: Shape | None = None, /, **args: Any) -> Problem:
    """Python's numbers become `int` and `float`. The tolerance follows the type and the size of each output."""

    def initial(value: Any) -> Any:
        if isinstance(value, Output):
            return zeros_like(value.after) if value.before is None else value.before
        return I32(value) if type(value) is int else F32(value) if type(value) is float else value

    expected = {name: value.after for name, value in args.items() if isinstance(value, Output)}
    tolerance = {
        name: Tolerance.around(array, 1e-4 if scalars(array).dtype == F32 else 1e-11)
        for name, array in expected.items()
    }
    return Problem(grid, {name: initial(value) for name, value in args.items()}, expected, (), local, tolerance)


@dataclass(frozen=True)
class Sizes:
    on_gpu: bool
    scale: float
    small: bool

    def __call__(self, gpu: int, cpu: int, small: int, dimensions: int = 1, multiple: int = 1) -> int:
        """The length of a side. `scale` applies to the work, which grows with `dimensions` sides."""
        if self.small:
            return small
        side = self.fixed(gpu, cpu, small) * self.scale ** (1 / dimensions)
        return max(4, int(side) // multiple * multiple, multiple)

    def fixed(self, gpu: int, cpu: int, small: int) -> int:
        """The length of a side that `scale` leaves alone."""
        return small if self.small else gpu if self.on_gpu else cpu


Problems = dict[str, Callable[[Sizes], Problem]]
