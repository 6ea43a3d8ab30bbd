"""Launches among a framework's own work."""

import time

import hat
import numpy as np
import pytest
import torch
from libraries import needs_cuda

DEVICES = ["cpu", pytest.param("cuda", marks=needs_cuda)]
# About 50 ms of a GPU's clock: work that joins the wrong stream runs before it ends.
CYCLES = 100_000_000


@pytest.mark.parametrize("device", DEVICES)
def test_a_custom_op_under_compile(kernels, device):
    @torch.library.custom_op(f"tests::scale_{device}", mutates_args=())
    def scale(source: torch.Tensor, factor: float) -> torch.Tensor:
        to = torch.empty_like(source)
        kernels.scale(to, source, factor)
        return to

    scale.register_fake(lambda source, factor: torch.empty_like(source))
    scale.register_autograd(lambda _, gradient: (scale(gradient.contiguous(), 3), None))

    source = torch.arange(100.0, device=device, requires_grad=True)
    result = torch.compile(lambda x: scale(x + 1, 3) - 2, fullgraph=True)(source)
    result.sum().backward()
    assert torch.equal(result, source * 3 + 1)
    assert torch.equal(source.grad, torch.full_like(source, 3))


def test_a_view_that_negates(kernels):
    negated = torch.ones(1, dtype=torch.complex64).mul(1j).conj().imag
    with pytest.raises((TypeError, ValueError), match="`source` of `scale` .*neg"):
        kernels.scale(torch.zeros(1), negated, 1)


@needs_cuda
def test_a_launch_joins_the_stream_of_torch(kernels):
    source, to = torch.zeros(2, 1000, device="cuda")
    kernels.scale(to, source, 2)
    source.fill_(1)
    torch.cuda._sleep(1)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda._sleep(10 * CYCLES)
        source.fill_(4)
        kernels.scale(to, source, 2)
        assert not stream.query()
        assert to.tolist() == [8] * 1000


@needs_cuda
def test_a_launch_joins_the_stream_of_cupy(kernels):
    import cupy

    source, to = cupy.zeros((2, 1000), np.float32)
    kernels.scale(to, source, 2)
    source.fill(1)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(CYCLES)
        source.fill(4)
        kernels.scale(to, source, 2)
        assert to.tolist() == [8] * 1000


@needs_cuda
@pytest.mark.parametrize("is_warm", [True, False])
def test_a_graph_replays_launches(source, is_warm):
    count, values = hat.load(source).count, torch.zeros(1000, dtype=torch.int32, device="cuda")
    if is_warm:
        count(values.clone())
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        count(values)
        values *= 2
    for _ in range(3):
        graph.replay()
    assert values.tolist() == [14] * 1000


@needs_cuda
def test_a_fault_in_a_graph(kernels):
    values = torch.zeros(8, dtype=torch.int32, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        kernels.count(values, global_size=9)
    hat.synchronize()
    for _ in range(2):
        graph.replay()
        with pytest.raises(hat.Fault, match="kernels.wsl:7:"):
            hat.synchronize()


@needs_cuda
def test_a_later_launch_raises_the_fault(kernels):
    to, values = torch.zeros(8, device="cuda"), torch.zeros(8, dtype=torch.int32, device="cuda")
    kernels.count(values)
    kernels.scale(to, to[:7], 1)
    torch.cuda.synchronize()
    with pytest.raises(hat.Fault, match="kernels.wsl:2:"):
        # Launches look for faults only now and then.
        time.sleep(0.1)
        kernels.count(values)
    hat.synchronize()
