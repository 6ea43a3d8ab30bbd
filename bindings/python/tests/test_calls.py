"""Sources, options, numbers, sizes and errors."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import hat
import numpy as np
import pytest
from libraries import in_libraries
from numpy.testing import assert_array_equal

BIN = Path(sys.executable).parent


def test_it_is_the_installed_wheel():
    assert not Path(hat.__file__).is_relative_to(Path(__file__).parents[1])
    assert {"py.typed", "_native.pyi"} <= {path.name for path in Path(hat.__file__).parent.iterdir()}
    linked = subprocess.run(["ldd", hat._native.__file__], capture_output=True, text=True, check=True).stdout
    assert "libc.so" in linked
    assert not any(name in linked for name in ("LLVM", "MLIR", "cuda", "not found"))


def test_arguments_by_name(kernels):
    to = np.zeros(3, np.float32)
    kernels["scale"](to, factor=np.float32(0.5), source=np.ones(3, np.float32))
    assert_array_equal(to, 0.5)


def test_sizes(kernels):
    to = np.zeros((2, 4), np.uint32)
    kernels.ids(to, global_size=(4, 2), local_size=[2, 1])
    assert_array_equal(to, [[0, 1, 10, 11], [100, 101, 110, 111]])


def test_a_plain_function_returns(kernels):
    assert kernels.widest(255, 2**40, True) == -(2**40 + 255)


@pytest.mark.parametrize(
    ("args", "keywords", "error", "message"),
    [
        ((256, 0, True), {}, ValueError, "`a` of `widest` .* 256 is out of range"),
        ((-1, 0, True), {}, ValueError, "`a` of `widest` .* -1 is out of range"),
        ((0, 2**63, True), {}, ValueError, "`b` of `widest` .* out of range"),
        ((0, 1.5, True), {}, TypeError, "`b` of `widest` .* float"),
        ((0, 0, "yes"), {}, TypeError, "`negate` of `widest`"),
        ((0, 0), {}, TypeError, "lacks an argument for `negate`"),
        ((0, 0, True, 0), {}, TypeError, "too many"),
        ((0, 0, True), {"a": 1}, TypeError, "`a` twice"),
        ((0, 0, True), {"c": 1}, TypeError, "no parameter `c`"),
        ((0, 0, True), {"global_size": -1}, ValueError, "global_size"),
        ((0, 0, True), {"global_size": (1, 1, 1, 1)}, ValueError, "global_size"),
        ((0, 0, True), {"local_size": "8"}, TypeError, "local_size"),
    ],
)
def test_a_wrong_call(kernels, args, keywords, error, message):
    with pytest.raises(error, match=message):
        kernels.widest(*args, **keywords)


def test_an_unknown_kernel(kernels):
    with pytest.raises(AttributeError, match="no kernel `scal`; it has: .*scale"):
        kernels.scal()


@pytest.mark.parametrize("options", [{}, {"target": "interp"}, {"widen": 4, "unchecked": True, "threads": 1}])
def test_options(source, options):
    values = np.zeros(9, np.int32)
    hat.load(source, define={"STEP": 5}, **options).count(values)
    assert_array_equal(values, 5)


def test_wrong_options(source):
    with pytest.raises(TypeError, match="no option `fast`"):
        hat.load(source, fast=True)
    with pytest.raises((ValueError, hat.CompileError), match="loose"):
        hat.load(source, fp="loose")


def test_mlir_and_bundles(examples, tmp_path):
    mlir, bundle = examples / "squares.mlir", tmp_path / "sq uares.hat"
    subprocess.run([BIN / "hat", "compile", mlir, "--target=cpu", "--emit=bundle", "-o", bundle], check=True)
    for kernels in hat.load(bundle), hat.compile(bundle.read_bytes()), hat.compile(mlir.read_text()):
        values = np.arange(6, dtype=np.int32)
        pickle.loads(pickle.dumps(kernels)).squares(values[1:])
        assert_array_equal(values, np.arange(6) ** 2)


def test_a_compile_error_has_its_line():
    with pytest.raises(hat.CompileError, match="valeus") as caught:
        hat.compile("compute void f(device int[] values) {\n    valeus[0] = 1;\n}")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column, error.source_line) == (2, 5, "    valeus[0] = 1;")


@in_libraries()
def test_a_fault_has_its_line(kernels, library):
    to, source = library.put(np.zeros(8, np.float32)), library.put(np.ones(7, np.float32))
    with pytest.raises(hat.Fault, match="kernels.wsl:2:") as caught:
        kernels.scale(to, source, 2)
        assert library.is_gpu
        hat.synchronize()
    fault = pickle.loads(pickle.dumps(caught.value))
    assert (fault.kernel, fault.work_item, fault.line) == ("scale", (7, 0, 0), 2)
    assert "source[gix()] * factor" in fault.source_line

    kernels.scale(to, source, 3, global_size=7)
    hat.synchronize()
    assert_array_equal(library.get(to)[:7], 3)


def test_ir_and_assembly(kernels):
    assert "hat.kernel" in kernels.scale.ir()
    assert "vector<" in kernels.scale.ir(after="hat-widen")
    assert ".target sm_90" in kernels.scale.assembly(arch="sm_90")
    assert "mulps" in kernels.scale.assembly(arch="x86-64-v3")


@in_libraries("numpy", "emulated", "torch-cuda")
def test_explain_check_and_bench(kernels, library):
    values = library.put(np.zeros(64, np.int32))
    assert "count" in kernels.count.explain(values)
    assert kernels.count.check(values) is None
    with pytest.raises(hat.CheckError, match="race") as caught:
        kernels.race.check(values)
    assert "values[0] = int(gix())" in caught.value.source_line
    timing = kernels.count.bench(values, runs=6)
    assert timing.runs == 6 and 0 <= timing.min_ms <= timing.median_ms
    assert_array_equal(library.get(values), 0)


@in_libraries("numpy", "torch-cuda")
def test_tune(source, library):
    count, values = hat.load(source).count, library.put(np.zeros(1 << 16, np.int32))
    assert count.tune(values, budget=1)["kernel"] == "count"
    count(values)
    assert_array_equal(library.get(values), 1)


def test_the_commands(examples):
    def output(*words):
        return subprocess.run(words, capture_output=True, text=True, check=True, env={"HAT_CACHE": "off"}).stdout

    squares = examples / "squares.mlir"
    assert output(BIN / "hat", "run", squares, "--target=cpu", "--arg=0=iota:4", "--print=0") == "0 1 4 9\n"
    assert "hat.kernel" in output(BIN / "hat-opt", squares, "--canonicalize")
    # It starts itself again for its workers.
    assert "2 kernels" in output(BIN / "hat", "fuzz", "--count=2", "--target=cpu")
    assert subprocess.run([BIN / "hat", "run", "missing.wsl"], capture_output=True).returncode == 1


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual_s_listings(examples, page):
    listings = re.findall(r"```python\n(.*?)```", (examples.parent / page).read_text(), re.DOTALL)
    assert listings
    exec("\n".join(listings), {"__name__": "listing"})
