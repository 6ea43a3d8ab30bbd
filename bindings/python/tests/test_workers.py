"""Threads, forks and other machines."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import hat
import numpy as np
import pytest
from libraries import in_libraries
from numpy.testing import assert_array_equal


def test_python_goes_on_during_a_launch(kernels):
    flags = np.zeros(2, np.int32)
    waiting = threading.Thread(target=kernels.wait_for, args=[flags], kwargs={"global_size": 1}, daemon=True)
    waiting.start()
    while not flags[0]:
        time.sleep(0.01)
    assert waiting.is_alive()
    flags[1] = 1
    waiting.join()


@in_libraries("numpy", "torch-cuda")
def test_threads_share_a_kernel(source, library):
    count = hat.load(source).count

    def work(times):
        values = library.put(np.zeros(200_000, np.int32))
        for _ in range(times):
            count(values)
        return set(library.get(values).tolist())

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(20, 36))) == [{times} for times in range(20, 36)]


def counted(kernel):
    values = np.zeros(1 << 22, np.int32)
    kernel(values)
    return int(values.sum())


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_start_while_a_thread_launches(source, kernels, method):
    done = threading.Event()

    def keep_busy():
        while not done.is_set():
            counted(kernels.count)

    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        jobs = [hat.load(source, define={"STEP": step}).count for step in range(4)]
        with multiprocessing.get_context(method).Pool(4) as pool:
            assert pool.map_async(counted, jobs).get(timeout=120) == [step << 22 for step in range(4)]
    finally:
        done.set()
        busy.join()


def run(script, *words):
    environment = {**os.environ, "RAY_ADDRESS": "local", "RAY_USAGE_STATS_ENABLED": "0"}
    done = subprocess.run([sys.executable, script, *words], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_ray_gives_the_bits_of_one_process(examples):
    pytest.importorskip("ray")
    *_, sharded, alone = run(examples / "ray/price.py", "--paths=100001", "--shards=5")
    assert sharded.removeprefix("5 shards") == alone.removeprefix("one process")
    daily = np.random.default_rng(0).normal((0.03 - 0.25**2 / 2) / 252, 0.25 / 252**0.5, (100_000, 252))
    price = np.exp(-0.03) * np.maximum(100 * np.exp(daily.cumsum(1)).mean(1) - 105, 0).mean()
    assert float(alone.split()[3].rstrip(",")) == pytest.approx(price, abs=0.15)


def test_distilgpt2_gives_the_reference_s_tokens(examples):
    if "HF_HUB_OFFLINE" in os.environ:
        pytest.skip("the model cannot be downloaded")
    lines = run(examples / "gpt2/generate.py", "The meaning of life is", "--tokens=12", "--compare")
    assert "PyTorch gives the same tokens" in lines


@in_libraries("torch-cuda", "cupy")
def test_gpt2_has_the_same_logits_on_a_gpu(examples, library, monkeypatch):
    monkeypatch.syspath_prepend(examples / "gpt2")
    from model import Model, random_weights

    weights = random_weights(1)
    tokens, logits = Model(weights).generate([3, 1, 4, 1, 5], 8)
    on_gpu = Model(weights, library.put).generate([3, 1, 4, 1, 5], 8)
    assert on_gpu[0] == tokens
    assert_array_equal(library.get(on_gpu[1]).view(np.uint32), logits.view(np.uint32))
