"""Which memory a launch takes, and what it refuses."""

import array

import hat
import ml_dtypes
import numpy as np
import pytest
from libraries import Emulated, in_libraries, needs_cuda, needs_emulator
from numpy.testing import assert_array_equal

PARTICLE = np.dtype([("kind", "u1"), ("place", "f4", 2), ("mass", "f8")], align=True)


def floats(count):
    return np.arange(count, dtype=np.float32)


@in_libraries()
def test_a_kernel_writes_in_place(kernels, library):
    to, source = library.put(floats(1000)), library.put(floats(1000))
    kernels.scale(to, source, 2.0, global_size=999)
    assert_array_equal(library.get(to), [*floats(999) * 2, 999])


@in_libraries()
@pytest.mark.parametrize("skipped", [1, 2, 3, 5])
def test_an_element_s_alignment_is_enough(kernels, library, skipped):
    to, source = library.put(np.zeros(4096 + skipped, np.float32)), library.put(floats(4097))
    kernels.scale(to[skipped:], source[1:], 3)
    assert_array_equal(library.get(to), [*[0] * skipped, *floats(4097)[1:] * 3])


@in_libraries()
def test_overlapping_slices_see_each_other(kernels, library):
    values = library.put(np.ones(100, np.int32))
    kernels.running_sum(values[1:], values[:-1], 99, global_size=1)
    assert_array_equal(library.get(values), np.arange(1, 101))


@in_libraries()
def test_one_array_for_two_parameters(kernels, library):
    values = library.put(floats(77))
    kernels.scale(values, values, -1)
    assert_array_equal(library.get(values), -floats(77))


@in_libraries()
def test_empty_arrays(kernels, library):
    nothing = library.put(floats(0))
    assert kernels.scale(nothing, nothing, 1) is None


@in_libraries("numpy", "torch", "torch-cuda")
def test_bf16(kernels, library):
    values = library.put(floats(40).astype(ml_dtypes.bfloat16))
    kernels.halve(values)
    assert_array_equal(library.get(values).astype(np.float32), floats(40) / 2)


@in_libraries("numpy", "cupy")
@pytest.mark.parametrize("by", [(1, [0, 0.5], 2), {"mass": 2, "kind": 1, "place": (0, 0.5)}])
def test_structs(kernels, library, by):
    particles = library.put(np.array([(1, (2, 3), 4), (5, (6, 7), 8)], PARTICLE).view(np.uint8)).view(PARTICLE)
    kernels.drift(particles, by)
    found = library.get(particles.view(np.uint8)).view(PARTICLE)
    assert_array_equal(found, np.array([(2, (2, 3.5), 8), (6, (6, 7.5), 16)], PARTICLE))


@in_libraries()
def test_rows_stand_for_vectors(kernels, library):
    values = library.put(floats(12).reshape(3, 4))
    kernels.reverse_lanes(values)
    assert_array_equal(library.get(values), floats(12).reshape(3, 4)[:, ::-1])


def test_the_buffer_protocol(kernels):
    values = array.array("i", [1, 2, 3])
    kernels.count(values)
    kernels.count(memoryview(values)[1:])
    assert list(values) == [2, 4, 5]


@pytest.mark.parametrize(
    ("library", "platform"),
    [("numpy", "cpu"), pytest.param("torch-cuda", "gpu", marks=needs_cuda)],
    indirect=["library"],
)
def test_jax_arrays_are_read(kernels, library, platform):
    import jax

    source, to = jax.device_put(floats(50), jax.devices(platform)[0]) + 1, library.put(floats(50))
    kernels.scale(to, source, 2)
    assert_array_equal(library.get(to), (floats(50) + 1) * 2)
    with pytest.raises(ValueError, match="`to` of `scale` is written, but the argument is read-only"):
        kernels.scale(source, to, 2)


def test_bf16_of_jax():
    import jax

    copy = hat.compile("compute void f(device float[] a, device bfloat[] b) { a[gix()] = float(b[gix()]); }").f
    to = np.zeros(9, np.float32)
    copy(to, jax.device_put(floats(9).astype(ml_dtypes.bfloat16), jax.devices("cpu")[0]))
    assert_array_equal(to, floats(9))


@in_libraries()
def test_a_wrong_type(kernels, library):
    with pytest.raises(TypeError, match="`source` of `scale` is .*f32.* an array of f64"):
        kernels.scale(library.put(floats(4)), library.put(np.zeros(4)), 1)


@in_libraries("numpy", "torch", "torch-cuda", "cupy")
@pytest.mark.parametrize("view", [lambda it: it[::2], lambda it: it.reshape(2, 4).T])
def test_a_strided_view(kernels, library, view):
    with pytest.raises(ValueError, match="`source` of `scale` .* strided view"):
        kernels.scale(library.put(floats(4)), view(library.put(floats(8))), 1)


def test_a_read_only_array(kernels):
    frozen, to = floats(4), floats(4)
    frozen.flags.writeable = False
    kernels.scale(to, frozen, 2)
    assert_array_equal(to, frozen * 2)
    with pytest.raises(ValueError, match="`to` of `scale` is written, but the argument is read-only"):
        kernels.scale(frozen, to, 1)


@pytest.mark.parametrize(
    ("thing", "error", "message"),
    [
        ([1.0], TypeError, "list is no array"),
        (1.0, TypeError, "is a number"),
        (floats(4).astype(">f4"), TypeError, ">f4"),
        (np.zeros(4, np.complex64), TypeError, "complex64"),
        (np.zeros(17, np.uint8)[1:].view(np.float32), ValueError, "no multiple of 4"),
    ],
)
def test_other_things_for_an_array(kernels, thing, error, message):
    with pytest.raises(error, match=f"`source` of `scale` .*{message}"):
        kernels.scale(floats(4), thing, 1)


def test_a_packed_struct(kernels):
    packed = np.zeros(2, [("kind", "u1"), ("place", "f4", 2), ("mass", "f8")])
    with pytest.raises(TypeError, match="`particles` of `drift` .*align=True"):
        kernels.drift(packed, (0, (0, 0), 0))


@in_libraries("emulated", "torch-cuda", "cupy")
def test_mixed_devices(kernels, library):
    with pytest.raises(ValueError, match="`to` of `scale` is on the CPU, but another array is on (cuda|hip):0"):
        kernels.scale(floats(4), library.put(floats(4)), 1)


@needs_emulator
def test_the_arrays_choose_among_gpus(kernels):
    values = Emulated(np.zeros(4, np.int32), device=1)
    kernels.count(values)
    assert_array_equal(values.get(), 1)
    with pytest.raises(ValueError, match="`source` of `scale` is on hip:0, but another array is on hip:1"):
        kernels.scale(Emulated(floats(4), device=1), Emulated(floats(4)), 1)
    with pytest.raises(hat.Error, match="7"):
        kernels.count(Emulated(np.zeros(4, np.int32), device=7))
