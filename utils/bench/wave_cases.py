"""The inputs and references of the kernels with subgroups, and of those for matrix units."""

from dataclasses import replace
from functools import partial

import numpy as np
from arrays import F32, I32, Array, Tolerance, from_bf16, integers, uniform
from problem import Output, Problem, Problems, Sizes, launch_of
from suite_cases import SUITE


def bf16(values: Array) -> Array:
    return (values.view(np.uint32) >> 16).astype(np.uint16)


def wave_reduce(size: Sizes) -> Problem:
    x = uniform(1, size(1 << 18, 1 << 14, 3), 256)
    return launch_of((x.size,), (256,), x=x, sums=Output(x.sum(axis=1)))


def wave_scan(size: Sizes) -> Problem:
    x = integers(1, 1000, size(1 << 17, 1 << 14, 3), 256)
    return launch_of((x.size,), (256,), x=x, y=Output(x.cumsum(axis=1, dtype=I32)))


def wave_softmax(size: Sizes) -> Problem:
    rows, columns = size(32768, 2048, 16, multiple=8), size.fixed(1000, 1000, 77)
    x = uniform(1, rows, columns, low=-4, high=4)
    weights = np.exp(x - x.max(axis=1, keepdims=True))
    y = weights / weights.sum(axis=1, keepdims=True)
    return launch_of((32 * rows,), (256,), x=x, y=Output(y), columns=columns)


def product(layout: str, side: int, size: Sizes) -> Problem:
    n = size(side, side // 8, 70, 3)
    a, b = (bf16(uniform(seed, n, n, low=-1)) for seed in (1, 2))
    left, right = (from_bf16(it).T if way == "t" else from_bf16(it) for it, way in zip((a, b), layout, strict=True))
    return launch_of((n, n), a=a, b=b, c=Output(left @ right), n=n)


def fused_attention(size: Sizes) -> Problem:
    heads, tokens = size(96, 4, 2), size.fixed(1024, 256, 64)
    queries, keys, values = (bf16(uniform(seed, heads, tokens, 64, low=low)) for seed, low in enumerate([-1, -1, 0.5]))
    out, is_seen = np.empty((heads, tokens, 64), F32), np.tri(tokens, dtype=bool)
    for head in range(heads):
        weights = np.exp(from_bf16(queries[head]) @ from_bf16(keys[head]).T / 8) * is_seen
        out[head] = weights @ from_bf16(values[head]) / weights.sum(axis=1, keepdims=True)
    arrays = {"queries": queries, "keys": keys, "values": values, "out": Output(bf16(out))}
    # The outputs are positive, so their bits are in order.
    return replace(launch_of((2 * tokens, heads), **arrays, tokens=np.uint32(tokens)), tolerance=Tolerance(absolute=2))


WAVE: Problems = {"wave_reduce": wave_reduce, "wave_scan": wave_scan, "wave_softmax": wave_softmax}
TENSOR: Problems = {
    **{f"bf16_{layout}": partial(product, layout, 4096) for layout in ("nn", "nt", "tn", "tt")},
    **{f"bf16_{side}": partial(product, "nn", side) for side in (4000, 4097)},
    "linear_tensor": SUITE["linear_bf16"],
    "fused_attention": fused_attention,
}
