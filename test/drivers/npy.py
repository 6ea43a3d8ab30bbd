# RUN: %python %s %t
"""Every kind of .npy file goes in, and comes out with the same shape and values."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from commands import enter_folder, run
from harness import Array

enter_folder()
warnings.simplefilter("ignore")


def save(name: str, array: Array, version: tuple[int, int] | None = None) -> None:
    with open(name, "wb") as file:
        np.lib.format.write_array(file, array, version)


def round_trip(entry: str, array: Array, version: tuple[int, int] | None = None) -> Any:
    save("in.npy", array, version)
    run(entry, "--arg", "a=in.npy", "--out", "a=out.npy", "--expect", "a=in.npy")
    result = np.load("out.npy")
    assert result.shape == array.shape, (result.shape, array.shape)
    return result


cube = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
for array in [cube, np.asfortranarray(cube), np.asfortranarray(cube.astype(">f4")), cube[:, :0], cube[1, 1, 1, ...]]:
    assert np.array_equal(round_trip("floats", array), array)
for version in [(2, 0), (3, 0)]:
    assert np.array_equal(round_trip("floats", cube, version), cube)
assert np.array_equal(round_trip("vectors", np.asfortranarray(cube)), cube)

save("t.npy", cube[0].T)
assert run("floats", "--arg", "a=t.npy", "--print", "a") == "0 4 8 1 5 9 2 6 10 3 7 11\n"

# Every scalar, in the other byte order; bf16 as bits and as ml_dtypes saves it.
TYPES = {
    "b": "?",
    "i8": "i1",
    "u16": "u2",
    "i32": "i4",
    "u64": "u8",
    "f16": "f2",
    "bf16": "u2",
    "f32": "f4",
    "f64": "f8",
}
OUTPUTS = [f"--out={name}={name}.out.npy" for name in TYPES]
for name, code in TYPES.items():
    save(f"{name}.npy", np.array([0, 1, 100]).astype(">" + code))
save("bf16.npy", np.array([0, 1, 100], np.uint16).view("V2"))
run("scalars", *(f"--arg={name}={name}.npy" for name in TYPES), *OUTPUTS)
for name, code in TYPES.items():
    result = np.load(f"{name}.out.npy")
    assert result.dtype == code and np.array_equal(result, np.array([0, 1, 100]).astype(code)), name

# Generated data, long enough for several threads to fill it.
run("scalars", *(f"--arg={name}=iota:1100x1000" for name in TYPES), *OUTPUTS)
for name in ("i8", "u16", "i32", "u64", "f16", "f32", "f64"):
    assert np.array_equal(np.load(f"{name}.out.npy"), np.arange(1_100_000).astype(TYPES[name]).reshape(1100, 1000)), (
        name
    )
run("scalars", *(f"--arg={name}=random:20000:7" for name in TYPES), *OUTPUTS)
randoms = {name: np.load(f"{name}.out.npy") for name in TYPES}
randoms["bf16"] = (randoms["bf16"].astype(np.uint32) << 16).view(np.float32)
for name in ("f16", "bf16", "f32", "f64"):
    assert randoms[name].min() >= 0 and randoms[name].max() < 1 and abs(randoms[name].mean() - 0.5) < 0.02, name
assert len(set(randoms["i8"])) == 256 and randoms["u64"].max() > 0.99 * 2**64
seeded = [run("floats", "--arg", f"a=random:4:{seed}", "--print", "a") for seed in (1, 1, 2)]
assert seeded[0] == seeded[1] != seeded[2]

# Structs: packed, aligned, big-endian, and with their fields in another order.
FIELDS: list[Any] = [("id", "i1"), ("at", "f4", (3,)), ("inner", [("flag", "?"), ("weight", "f8")]), ("tail", "i2")]
bodies = np.array([[(i, (i, 0.5, -i), (i % 2, i / 8), -i) for i in range(j, j + 3)] for j in (0, 3)], FIELDS)
for dtype in [np.dtype(FIELDS), np.dtype(FIELDS, align=True), np.dtype(FIELDS).newbyteorder(), np.dtype(FIELDS[::-1])]:
    given = np.zeros((2, 3), dtype, order="F")
    for field, *_ in FIELDS:
        given[field] = bodies[field]
    result = round_trip("bodies", given)
    assert result.dtype.itemsize == 40 and np.array_equal(result.astype(FIELDS), bodies), dtype

# Other types are refused by name.
for array, found in [
    (cube.astype(np.float64), "float64"),
    (cube.astype(np.int32), "int32"),
    (cube.astype(np.complex64), "complex64"),
    (np.array(["a"]), "strings (<U1)"),
    (np.array([None]), "Python objects"),
    (np.zeros(1, [("é€", "f4")]), "{ é€: float32 }"),
]:
    save("wrong.npy", array)
    run("floats", "--arg", "a=wrong.npy", status=1, says=f"holds {found}, but the kernel takes f32 (NumPy's float32)")
save("wrong.npy", np.zeros(1, [*FIELDS[:3], ("tail", "u2")]))
run("bodies", "--arg", "a=wrong.npy", status=1, says="tail: uint16 }, but the kernel takes Body {")
save("wrong.npy", cube.ravel()[:7])
run("vectors", "--arg", "a=wrong.npy", status=1, says="7 values do not make whole elements")

# Damaged files.
save("good.npy", cube)
good = Path("good.npy").read_bytes()
for contents, problem in [
    (b"", "is empty"),
    *((good[:size], "is truncated") for size in (3, 7, 9, 50, 128, len(good) - 1)),
    (good.replace(b"(2, 3, 4), }         ", b"(2, 3, 4000000000), }"), "is truncated"),
    (good.replace(b"(2, 3", b"(2,-3"), "malformed"),
    (good[:6] + b"\x04" + good[7:], "version 4.0"),
    (b"PK\x03\x04 and so on", "zip archive"),
    (b"1, 2, 3\n", "not an .npy file"),
]:
    Path("bad.npy").write_bytes(contents)
    run("floats", "--arg", "a=bad.npy", status=1, says=problem)
