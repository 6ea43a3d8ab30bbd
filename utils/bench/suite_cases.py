"""The inputs and references of suite_kernels.wsl."""

from dataclasses import replace
from functools import partial

import numpy as np
from arrays import (
    F32,
    F64,
    I32,
    U8,
    Array,
    build,
    fill_interior,
    from_bf16,
    in_pieces,
    integers,
    shifted,
    structs,
    uniform,
)
from problem import Output, Problem, Problems, Sizes, launch_of

M = 1 << 20
ALPHA, BETA = 1.5, 1.25


def signed(seed: int, *shape: int) -> Array:
    return uniform(seed, *shape, low=-2, high=2)


def gemm(size: Sizes) -> Problem:
    n = size(2048, 512, 70, 3)
    a, b, c = (uniform(seed, n, n) for seed in (1, 2, 3))
    return launch_of((n, n), a=a, b=b, c=Output(ALPHA * (a @ b) + BETA * c, c), alpha=ALPHA, beta=BETA, n=n)


def syrk(size: Sizes) -> Problem:
    n = size(1024, 512, 70, 3)
    a, c = uniform(1, n, n), uniform(2, n, n)
    return launch_of((n, n), a=a, c=Output(ALPHA * (a @ a.T) + BETA * c, c), alpha=ALPHA, beta=BETA, n=n, m=n)


def atax(transposed: bool, size: Sizes) -> Problem:
    n = size(4096, 4096, 300, 2)
    a, x = uniform(1, n, n), uniform(2, n)
    return launch_of((n,), a=a, x=x, y=Output(x @ a if transposed else a @ x), rows=n, columns=n)


def filtered(a: Array, weights: list[list[float]]) -> Array:
    """The border stays zero."""

    def rows(s: slice) -> Array:
        taps = [(i, j) for i, j in np.ndindex(3, 3) if weights[i][j]]
        return np.asarray(sum(weights[i][j] * a[shifted(s, i - 1), j : len(a) - 2 + j] for i, j in taps))

    result = np.zeros(a.shape, F32)
    fill_interior(result, rows)
    return result


def conv3x3(size: Sizes) -> Problem:
    n = size(8192, 4096, 150, 2)
    a = uniform(1, n, n)
    b = filtered(a, [[0.3, 0.6, -0.7], [-0.2, 0.8, -0.4], [0.5, 0.9, 0.1]])
    return launch_of((n, n), a=a, b=Output(b), rows=n, columns=n)


def jacobi(size: Sizes) -> Problem:
    n = size(8000, 4000, 150, 2)
    a = uniform(1, n, n)
    return launch_of((n, n), a=a, b=Output(filtered(a, [[0, 0.2, 0], [0.2, 0.2, 0.2], [0, 0.2, 0]])), n=n)


def covariance(size: Sizes) -> Problem:
    n = size(384, 512, 70, 3)
    data = signed(1, n, n)
    return launch_of((n,), data=data, cov=Output(data.T @ data), samples=n, m=n)


def hotspot(size: Sizes) -> Problem:
    def step(temp: Array) -> Array:
        def rows(s: slice) -> Array:
            own = temp[s]
            vertical = padded[s, 1:-1] + padded[shifted(s, 2), 1:-1] - 2 * own
            horizontal = padded[shifted(s, 1), :-2] + padded[shifted(s, 1), 2:] - 2 * own
            return np.asarray(own + rate * (power[s] + vertical * gy + horizontal * gx + (ambient - own) * gz))

        padded = np.pad(temp, 1, mode="edge")
        return build((n, n), F32, rows)

    n, rate, gx, gy, gz, ambient = size(4096, 2048, 100, 2), 0.3, 0.4, 0.3, 0.1, 0.25
    power, source = uniform(1, n, n), uniform(2, n, n)
    # Two steps leave 12 of a tile's 16 cells valid.
    side, result = -(-n // 12) * 16, Output(step(step(source)))
    constants = {"rate": rate, "gx": gx, "gy": gy, "gz": gz, "ambient": ambient}
    return launch_of((side, side), (16, 16), power=power, source=source, result=result, n=n, steps=2, **constants)


def srad(size: Sizes) -> Problem:
    def columns(s: slice) -> None:
        own = image[s]
        dn[s], ds[s], dw[s], de[s] = (
            own[:, before] - own,
            own[:, after] - own,
            image[before[s]] - own,
            image[after[s]] - own,
        )
        gradient = sum(d[s] * d[s] for d in (dn, ds, dw, de)) / (own * own)
        laplacian = (dn[s] + ds[s] + dw[s] + de[s]) / own
        q = (0.5 * gradient - 0.0625 * laplacian**2) / (1 + 0.25 * laplacian) ** 2
        c[s] = np.clip(1 / (1 + (q - q0) / (q0 * (1 + q0))), 0, 1)

    n, q0 = size(4096, 2048, 100, 2), 0.04
    image = uniform(1, n, n, low=1, high=2)
    before, after = (np.clip(np.arange(n, dtype=I32) + by, 0, n - 1) for by in (-1, 1))
    c, dn, ds, dw, de = (np.empty((n, n), F32) for _ in range(5))
    in_pieces(n, columns, 64)
    tables = {"north": before, "south": after, "west": before, "east": after}
    outputs = {"c": Output(c), "dn": Output(dn), "ds": Output(ds), "dw": Output(dw), "de": Output(de)}
    return launch_of((n * n,), image=image, **tables, **outputs, q0=q0, rows=n, count=n * n)


def nearest(size: Sizes) -> Problem:
    n, lat, lng = size(40 * M, 16 * M, 5000), 0.3, 0.9
    places = uniform(1, n, 2)
    distances = build((n,), F32, lambda s: np.sqrt((lat - places[s, 0]) ** 2 + (lng - places[s, 1]) ** 2))
    return launch_of((n,), places=structs("lat lng", places), distances=Output(distances), n=n, lat=lat, lng=lng)


def bfs(size: Sizes) -> Problem:
    """A random graph of mean degree 6, of which 40% is visited and half of that is the frontier."""

    def expand(s: slice) -> None:
        targets = edges[first[s.start] : first[s.start] + degree[s].sum()][np.repeat(frontier[s], degree[s])]
        reached[targets[~visited[targets]]] = 1

    n = size(8 * M, 2 * M, 5000)
    degree, draw = 1 + integers(1, 11, n), uniform(2, n)
    first, edges = degree.cumsum(dtype=I32) - degree, integers(3, n, int(degree.sum()))
    frontier, visited, reached = draw < 0.2, draw < 0.4, np.zeros(n, U8)
    in_pieces(n, expand, 1 << 18)
    cost = 7 * visited.astype(I32) + frontier - 1
    problem = launch_of(
        (n,),
        nodes=structs("first count", np.stack([first, degree], 1)),
        edges=edges,
        frontier=Output(np.zeros(n, U8), frontier.view(U8)),
        reached=Output(reached),
        visited=visited.view(U8),
        cost=Output(np.where(reached, I32(8), cost), cost),
        n=n,
    )
    return replace(problem, touched=12 * n)


def mriq(size: Sizes) -> Problem:
    def voxels(s: slice) -> None:
        phase = F32(6.2831853) * (kx * x[s, None] + ky * y[s, None] + kz * z[s, None])
        qr[s], qi[s] = (np.einsum("vk,k", wave(phase), magnitude) for wave in (np.cos, np.sin))

    n, count = size(64**3, 32**3, 500), size.fixed(2048, 256, 50)
    samples, (x, y, z) = signed(1, count, 4), signed(2, 3, n)
    kx, ky, kz, magnitude = samples.T.copy()
    qr, qi = np.empty(n, F32), np.empty(n, F32)
    in_pieces(n, voxels, 128)
    samples = structs("kx ky kz magnitude", samples)
    return launch_of((n,), samples=samples, x=x, y=y, z=z, qr=Output(qr), qi=Output(qi), voxels=n, count=count)


def spmv(size: Sizes) -> Problem:
    """A banded matrix with 1 to 31 entries in a row."""

    def rows(s: slice) -> Array:
        entries = slice(starts[s.start], starts[s.stop])
        columns[entries] = (columns[entries] + np.repeat(np.arange(s.start, s.stop), counts[s]) - 2048) % n
        return np.add.reduceat(values[entries] * x[columns[entries]], starts[s] - entries.start)

    n = size(2 * M, M, 5000)
    counts = 1 + integers(1, 31, n)
    starts = np.append(0, counts.cumsum()).astype(I32)
    columns, values, x = integers(2, 4096, int(starts[-1])), uniform(3, int(starts[-1])), uniform(4, n)
    y = build((n,), F32, rows, 1 << 15)
    return launch_of((n,), starts=starts, columns=columns, values=values, x=x, y=Output(y), rows=n)


def layernorm(size: Sizes) -> Problem:
    n, channels = size(32768, 8192, 100), size.fixed(768, 768, 70)
    x, weight, bias = signed(1, n, channels), signed(2, channels), signed(3, channels)
    means = build((n,), F32, lambda s: x[s].mean(1), 1024)
    scales = build((n,), F32, lambda s: 1 / np.sqrt(x[s].var(1) + 1e-5), 1024)
    y = build(x.shape, F32, lambda s: scales[s, None] * (x[s] - means[s, None]) * weight + bias)
    outputs = {"y": Output(y), "means": Output(means), "scales": Output(scales)}
    return launch_of((n,), x=x, weight=weight, bias=bias, **outputs, rows=n, channels=channels)


def gelu(size: Sizes) -> Problem:
    n = size(60 * M, 6 * M, 5000)
    x = signed(1, n)
    y = build((n,), F32, lambda s: 0.5 * x[s] * (1 + np.tanh(0.79788456 * x[s] * (1 + 0.044715 * x[s] * x[s]))))
    return launch_of((n,), x=x, y=Output(y), n=n)


def softmax(size: Sizes) -> Problem:
    n, columns = size(32768, 8192, 100), size.fixed(1000, 1000, 70)
    x = signed(1, n, columns)
    y = build(x.shape, F32, lambda s: (powers := np.exp(x[s])) / powers.sum(1, keepdims=True))
    return launch_of((n,), x=x, y=Output(y), rows=n, columns=columns)


def attention(size: Sizes) -> Problem:
    b, t, h = size.fixed(4, 1, 2), size(1024, 512, 37, 2), size.fixed(12, 12, 3)
    qkv = signed(1, b, t, 3, h, 64)
    scores = (qkv[:, :, 0] / 8).transpose(0, 2, 1, 3) @ qkv[:, :, 1].transpose(0, 2, 3, 1)
    scores += np.triu(np.full((t, t), -np.inf, F32), 1)
    return launch_of((b * h * t * t,), qkv=qkv, scores=Output(scores), batches=b, tokens=t, channels=64 * h, heads=h)


def linear_bf16(size: Sizes) -> Problem:
    def bf16(seed: int, *shape: int) -> Array:
        return (signed(seed, *shape).view(np.uint32) >> 16).astype(np.uint16)

    n, inputs, outputs = size(4096, 256, 70), size.fixed(768, 768, 50), size.fixed(3072, 768, 90)
    x, weight, bias = bf16(1, n, inputs), bf16(2, outputs, inputs), bf16(3, outputs)
    y = from_bf16(x) @ from_bf16(weight).T + from_bf16(bias)
    return launch_of((n, outputs), x=x, weight=weight, bias=bias, y=Output(y), rows=n, inputs=inputs, outputs=outputs)


def conv2d(size: Sizes) -> Problem:
    b, c, n = size.fixed(32, 1, 2), size.fixed(64, 64, 5), size(56, 56, 19, 2)
    x, weight, bias = signed(1, b, c, n, n), signed(2, c, c, 3, 3), signed(3, c)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), (n, n), (2, 3))
    patches = build(windows.shape, F32, lambda s: windows[s]).reshape(b, 9 * c, n * n)
    y = (weight.reshape(c, 9 * c) @ patches + bias[:, None]).reshape(x.shape)
    shape = {"images": b, "channels": c, "filters": c, "h": n, "w": n, "size": 3}
    return launch_of((n, n, b * c), x=x, weight=weight, bias=bias, y=Output(y), **shape)


def sum_atomic(size: Sizes) -> Problem:
    n, groups = size(112 * M, 32 * M, 50000), size.fixed(1056, 66, 5)
    x = uniform(1, n)
    total = np.array([sum(in_pieces(n, lambda s: x[s].sum(dtype=F64)))], F32)
    return launch_of((256 * groups,), (256,), x=x, total=Output(total), n=n)


SUITE: Problems = {
    "gemm": gemm,
    "syrk": syrk,
    "atax_rows": partial(atax, False),
    "atax_columns": partial(atax, True),
    "conv3x3": conv3x3,
    "jacobi": jacobi,
    "covariance": covariance,
    "hotspot": hotspot,
    "srad": srad,
    "nearest": nearest,
    "bfs": bfs,
    "mriq": mriq,
    "spmv": spmv,
    "layernorm": layernorm,
    "gelu": gelu,
    "softmax_llmc": softmax,
    "attention": attention,
    "linear_bf16": linear_bf16,
    "conv2d": conv2d,
    "sum_atomic": sum_atomic,
}
