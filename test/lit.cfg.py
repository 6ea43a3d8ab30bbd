"""The configuration of the lit suite. README.md describes what it gives to tests."""

# ruff: noqa: F821 (lit defines `config` and `lit_config`)
import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

suite = Path(__file__).resolve().parent
root = suite.parent
sys.path.insert(0, str(suite / "support"))

from variants import VARIANTS, VariantFormat, emulated, under_qemu  # noqa: E402


def find_binaries() -> Path:
    if named := lit_config.params.get("bin") or os.environ.get("HAT_BIN"):
        if not Path(named).is_dir():
            lit_config.fatal(f"there is no folder {named}")
        return Path(named).resolve()
    target = Path(os.environ.get("CARGO_TARGET_DIR", root / "target"))
    built = [path for profile in ("release", "debug") for path in (target / profile).glob("hat*") if not path.suffix]
    if not built:
        lit_config.fatal("nothing is built; run 'make build' or set HAT_BIN")
    return max(built, key=lambda path: path.stat().st_mtime).parent.resolve()


def cuda_gibibytes() -> int:
    """Asks the driver, not `hat`: a launcher that is broken must fail its tests, not skip them."""
    probe = (
        "from ctypes import *; cuda, size = CDLL('libcuda.so.1'), c_size_t(); "
        "cuda.cuInit(0); cuda.cuDeviceTotalMem_v2(byref(size), 0); print(size.value >> 30)"
    )
    return int(subprocess.run([sys.executable, "-c", probe], capture_output=True, check=False).stdout or 0)


def find_emulator() -> str:
    """The library path under which `hat` takes the AMD emulator for HIP, if it is built."""
    command = [root / "utils/amd-emulator/run.sh", "gfx942", "printenv", "LD_LIBRARY_PATH"]
    environment = {**os.environ, "HAT_BIN": str(binaries)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False).stdout.strip()


binaries = find_binaries()
emulator = find_emulator()
runner = root / "target/aarch64/runner"
amd_gpus = lit_config.params.get("amd", "gfx942,gfx1100").split(",")
folders = [binaries, suite / "support", *Path(sysconfig.get_path("purelib")).glob("nvidia/*/bin")]
path = os.pathsep.join(filter(None, [*map(str, folders), os.environ.get("HAT_LLVM_BIN"), os.environ["PATH"]]))

config.name = "hat"
config.test_format = VariantFormat([*VARIANTS, under_qemu(runner), *(emulated(arch, emulator) for arch in amd_gpus)])
config.suffixes = [".mlir", ".wsl", ".test", ".py"]
config.excludes = ["Inputs", "support", "lit.cfg.py", "lit.local.cfg.py"]
config.test_source_root = str(suite)
config.test_exec_root = str(root / "target" / "lit")
config.environment.update(PATH=path, PYTHONPATH=str(suite / "support"), OPENBLAS_NUM_THREADS="1")
# The tests of the cache turn it on, in a folder of their own.
config.environment.update(HAT_CACHE="off", HAT_CACHE_DIR=str(root / "target" / "lit" / "cache"))
config.environment.update({name: os.environ[name] for name in ("HOME", "CUDA_VISIBLE_DEVICES") if name in os.environ})
config.substitutions += [
    (r"%emulate\{(\w+)\}", rf"env LD_LIBRARY_PATH={shlex.quote(emulator)} HAT_EMULATOR_ARCH=\1"),
    ("%qemu", f"env HAT_CPU_RUNNER={shlex.quote(str(runner))}"),
    ("%bin", shlex.quote(str(binaries))),
    ("%examples", shlex.quote(str(root / "examples"))),
    ("%root", shlex.quote(str(root))),
    ("%python", shlex.quote(sys.executable)),
]

config.available_features.add(platform.machine())
config.available_features.update(tool for tool in ("ptxas", "ld.lld") if shutil.which(tool, path=path))
if (cpuinfo := Path("/proc/cpuinfo")).exists():
    config.available_features.update({"avx2", "avx512f"} & set(cpuinfo.read_text().split()))
if emulator and "ld.lld" in config.available_features:
    config.available_features.add("amd-emulator")
if runner.exists() and shutil.which("qemu-aarch64"):
    config.available_features.add("qemu-aarch64")
if gibibytes := cuda_gibibytes():
    config.available_features.update(["cuda", "cuda-over-100-gib"] if gibibytes > 100 else ["cuda"])

# A hang is a failure. lit needs psutil to end one.
if lit_config.maxIndividualTestTimeIsSupported[0] and not lit_config.maxIndividualTestTime:
    # lit 23 moved the limit to the suite.
    (config if hasattr(config, "maxIndividualTestTime") else lit_config).maxIndividualTestTime = 600
