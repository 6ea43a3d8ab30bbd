"""How each library lends its arrays. None is imported before one of its arrays has been seen."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

# DLPack's numbers for a producer that need not wait for any stream, and for the newest version that we read.
NO_STREAM = -1
VERSION = (1, 0)


class Framework(NamedTuple):
    # Gives a DLPack capsule, or what `as_bytes` does.
    export: Callable[[Any], Any]
    # Gives the stream that the library now works on, for the number of a GPU.
    stream_of: Callable[[int], int] | None = None
    is_mutable: bool = True


def scalars(dtype: Any, start: int = 0) -> Iterator[tuple[int, str]]:
    """The offset of each scalar in a NumPy type, and our name for its type."""
    if dtype.names is not None:
        for field, offset, *_ in sorted((dtype.fields[name] for name in dtype.names), key=lambda field: field[1]):
            yield from scalars(field, start + offset)
    elif dtype.subdtype:
        for offset in range(0, dtype.itemsize, dtype.base.itemsize):
            yield from scalars(dtype.base, start + offset)
    elif dtype.isnative and dtype.name.startswith(("int", "uint", "float", "bfloat")) and dtype.name[-1].isdigit():
        yield start, dtype.name.replace("uint", "u").replace("int", "i").replace("float", "f")
    else:
        yield start, str(dtype)


@cache
def layout(dtype: Any) -> tuple[str, int, list[tuple[int, str]]]:
    hint = "" if dtype.names is None or dtype.isalignedstruct else " (packed; see NumPy's align=True)"
    return f"{dtype}{hint}", dtype.itemsize, list(scalars(dtype))


def as_bytes(array: Any) -> tuple[Any, ...]:
    """For elements that neither protocol describes: the bytes, the shape, and the layout of an element."""
    if not array.flags.c_contiguous:
        raise ValueError("it is a strided view, and a kernel needs a contiguous array")
    return (array.reshape(-1).view("uint8"), array.shape, *layout(array.dtype))


def by_dlpack(array: Any, **options: int) -> Any:
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"a value of type {type(array).__name__} is no array")
    try:
        return array.__dlpack__(max_version=VERSION, copy=False, **options)
    except TypeError:
        # Producers of DLPack 0 know neither keyword.
        return array.__dlpack__(**options)


def from_torch(tensor: Any) -> Any:
    if tensor.is_neg():
        raise ValueError("it is a view that negates its memory; see resolve_neg()")
    # `__dlpack__` would take longer than the launch.
    return sys.modules["torch"].to_dlpack(tensor)


def from_cupy(array: Any) -> Any:
    return by_dlpack(array, stream=NO_STREAM) if array.dtype.kind in "biuf" else as_bytes(array)


def from_jax(array: Any) -> Any:
    return by_dlpack(array.block_until_ready())


@cache
def framework_of(kind: type) -> Framework:
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    if "torch" in packages:
        # Triton asks for the stream in this way too: `torch.cuda.current_stream` would take longer than the launch.
        return Framework(from_torch, getattr(sys.modules["torch"]._C, "_cuda_getCurrentRawStream", None))
    if "cupy" in packages:
        return Framework(from_cupy, lambda number: int(sys.modules["cupy"].cuda.get_current_stream(number).ptr))
    if packages & {"jax", "jaxlib"}:
        return Framework(from_jax, is_mutable=False)
    return Framework(as_bytes if "numpy" in packages else by_dlpack)
