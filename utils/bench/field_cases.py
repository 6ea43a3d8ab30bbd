"""The inputs and references of field_kernels.wsl."""

import itertools
import zlib

import numpy as np
from arrays import (
    F32,
    F64,
    I32,
    U8,
    U32,
    Array,
    build,
    fill_interior,
    in_pieces,
    integers,
    shifted,
    structs,
    uniform,
)
from problem import Output, Problem, Problems, Sizes, launch_of

U16, U64, I64 = np.uint16, np.uint64, np.int64


def syr2k(size: Sizes) -> Problem:
    n, m, alpha, beta = size(901, 371, 53, 3), size(703, 301, 37, 3), F64(1.5), F64(1.2)
    a, b, c = uniform(1, n, m, dtype=F64), uniform(2, n, m, dtype=F64), uniform(3, n, n, dtype=F64)
    after = np.where(np.tri(n, dtype=bool), alpha * (a @ b.T + b @ a.T) + beta * c, c)
    return launch_of((n, n), a=a, b=b, c=Output(after, c), alpha=alpha, beta=beta, n=n, m=m)


def trmm(size: Sizes) -> Problem:
    m, n, alpha = size(1501, 371, 67, 3), size(1403, 331, 45, 3), 1.5
    a, b = uniform(1, m, m), uniform(2, n, m)
    return launch_of((m, n), a=a, b=b, c=Output(alpha * (b + b @ np.tril(a, -1))), alpha=alpha, m=m, n=n)


def adi(size: Sizes) -> Problem:
    n, r = size(2003, 1201, 77, 2), F64(0.4)
    u = uniform(1, n, n, dtype=F64)
    # These hold the inner rows, transposed.
    right = (r * u[:-2] + (1 - 2 * r) * u[1:-1] + r * u[2:]).T.copy()
    v, p, q = np.zeros((3, n, n - 2))
    q[0] = v[-1] = 1
    for j in range(1, n - 1):
        pivot = 1 + 2 * r - r * p[j - 1]
        p[j], q[j] = r / pivot, (right[j] + r * q[j - 1]) / pivot
    for j in reversed(range(n - 1)):
        v[j] = p[j] * v[j + 1] + q[j]
    outputs = {name: Output(np.pad(x.T.copy(), [(1, 1), (0, 0)])) for name, x in {"v": v, "p": p, "q": q}.items()}
    return launch_of((n - 2,), u=u, **outputs, r=r, n=n)


def gramschmidt(size: Sizes) -> Problem:
    rows, columns, k = size(2003, 1801, 91, 2), size(1901, 1701, 75, 2), 2
    a, q = uniform(1, rows, columns, low=-1), uniform(2, rows, columns, low=-1)
    q[:, k] = a[:, k] / np.linalg.norm(a[:, k])
    r = np.zeros((columns, columns), F32)
    r[k, k + 1 :] = q[:, k] @ a[:, k + 1 :]
    after = Output(a - np.outer(q[:, k], r[k]), a)
    return launch_of((columns,), a=after, r=Output(r), q=q, rows=rows, columns=columns, k=k)


def eliminate(size: Sizes) -> Problem:
    n, t = size(6007, 2003, 71, 2), 2
    a, b = uniform(1, n, n), uniform(2, n)
    a[t, t] += 1
    a[t:, :t] = 0
    multipliers = np.where(np.arange(n) > t, a[:, t] / a[t, t], 0)
    after = build((n, n), F32, lambda s: a[s] - multipliers[s, None] * a[t])
    outputs = {"a": Output(after, a), "b": Output(b - multipliers * b[t], b)}
    return launch_of((n - 1 - t, n - t), multipliers=multipliers, **outputs, n=n, t=t)


def needleman(size: Sizes) -> Problem:
    def align(s: slice) -> Array:
        gaps = penalty * np.arange(n + 1, dtype=I32)
        row = np.tile(-gaps, (s.stop - s.start, 1))
        for letters in first[s].T:
            matched = row[:, :-1] + similarity.take(letters[:, None].astype(I32) * 20 + second[s])
            row -= penalty
            row[:, 1:] = np.maximum(row[:, 1:], matched)
            row = np.maximum.accumulate(row + gaps, 1) - gaps
        return row[:, -1]

    pairs, m, n, penalty = size(6007, 211, 7), size.fixed(117, 117, 37), size.fixed(131, 131, 43), 4
    first, second = integers(1, 20, pairs, m, dtype=U8), integers(2, 20, pairs, n, dtype=U8)
    similarity = integers(3, 7, 20, 20) - 4 + 8 * np.eye(20, dtype=I32)
    inputs = {"first": first, "second": second, "similarity": similarity}
    scores = Output(build((pairs,), I32, align, 512))
    return launch_of((128 * pairs,), (128,), **inputs, scores=scores, m=m, n=n, penalty=penalty)


def cutcp(size: Sizes) -> Problem:
    def plane(s: slice) -> Array:
        near = atoms[np.abs(atoms[:, 2] - s.start * spacing) < cutoff].astype(F64)
        x, y, z, charge = near.T[:, :, None, None]
        across = (x - np.arange(nx) * spacing) ** 2 + (z - s.start * spacing) ** 2
        r2 = across + (y - np.arange(ny)[:, None] * spacing) ** 2
        return np.asarray((charge / np.sqrt(r2) * np.maximum(1 - r2 / cutoff**2, 0) ** 2).sum(0))

    nx, ny, nz = size(101, 53, 19, 3), size(97, 47, 13, 3), size(93, 43, 11, 3)
    count, spacing, cutoff = size.fixed(503, 251, 29), 0.5, size.fixed(8, 8, 3)
    atoms = uniform(1, count, 4) * np.array([nx * spacing, ny * spacing, nz * spacing, 2], F32)
    atoms[:, 3] -= 1
    lattice = Output(build((nz, ny, nx), F32, plane, 1))
    constants = {"count": count, "nx": nx, "ny": ny, "nz": nz, "spacing": spacing, "cutoff": F32(cutoff)}
    return launch_of((nx, ny, nz), atoms=structs("x y z charge", atoms), lattice=lattice, **constants)


def tpacf(size: Sizes) -> Problem:
    """The galaxies lie in one octant of the sky. The bins grow by a constant factor."""

    def directions(seed: int, count: int) -> Array:
        points = uniform(seed, count, 3, dtype=F64)
        return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))

    def histogram(s: slice) -> Array:
        cosines = sum(observed[s, axis, None] * randoms[:, axis] for axis in range(3))
        return np.diff([np.count_nonzero(cosines >= edge) for edge in edges]).astype(U32)

    n, m, bins = size(30011, 2503, 301, 2), size(2003, 601, 53, 2), 21
    observed, randoms, edges = directions(1, n), directions(2, m), np.cos(np.geomspace(0.005, 1.2, bins + 1))
    counts = np.stack(in_pieces(n, histogram, 128))
    galaxies = {"observed": structs("x y z", observed), "randoms": structs("x y z", randoms)}
    grid = (128 * len(counts),)
    return launch_of(grid, (128,), **galaxies, edges=edges, histograms=Output(counts), n=n, m=m, bins=bins)


def rmsnorm_backward(size: Sizes) -> Problem:
    def gradient(s: slice) -> Array:
        scale = 1 / np.sqrt((x[s] * x[s]).mean(1, keepdims=True) + 1e-5)
        weighed, normal = weight * dy[s], x[s] * scale
        return np.asarray(dx[s] + (weighed - normal * (weighed * normal).mean(1, keepdims=True)) * scale)

    rows, channels = size(16381, 4093, 101), size.fixed(771, 771, 45)
    dx, dy, x = (uniform(seed, rows, channels, low=-1) for seed in (1, 2, 3))
    weight = uniform(4, channels, low=0.5, high=1.5)
    after = Output(build(dx.shape, F32, gradient), dx)
    return launch_of((rows,), dx=after, dy=dy, x=x, weight=weight, rows=rows, channels=channels)


def cross_entropy(size: Sizes) -> Problem:
    rows, vocabulary = size(1531, 151, 7), size.fixed(50257, 50257, 1003)
    logits, targets = uniform(1, rows, vocabulary, low=-8, high=8), integers(2, vocabulary, rows)
    losses = build((rows,), F32, lambda s: np.log(np.exp(logits[s]).sum(1)), 16) - logits[np.arange(rows), targets]
    return launch_of(
        (256 * rows,), (256,), logits=logits, targets=targets, losses=Output(losses), vocabulary=vocabulary
    )


def embedding(size: Sizes) -> Problem:
    b, t, c, vocabulary = size(47, 5, 3), size.fixed(1021, 509, 29), size.fixed(771, 771, 45), size(20011, 5003, 101)
    tokens, words, positions = integers(1, vocabulary, b, t), uniform(2, vocabulary, c), uniform(3, t, c)
    result = Output(build((b, t, c), F32, lambda s: words[tokens[s]] + positions))
    tables = {"tokens": tokens, "words": words, "positions": positions}
    return launch_of((size.fixed(1 << 20, 1 << 16, 512),), **tables, result=result, batches=b, steps=t, channels=c)


def max_pool(size: Sizes) -> Problem:
    def pool(s: slice) -> None:
        padded = np.pad(x[s], [(0, 0), (pad, pad), (pad, pad)], constant_values=-np.inf)
        windows = np.lib.stride_tricks.sliding_window_view(padded, (window, window), (1, 2))[:, ::stride, ::stride]
        flat = windows.reshape(-1, down, across, window * window)
        at = flat.argmax(3)
        y[s] = np.take_along_axis(flat, at[..., None], 3)[..., 0]
        mask[s] = (np.arange(down)[:, None] * stride + at // window - pad) * w
        mask[s] += np.arange(across) * stride + at % window - pad

    planes, h, w = size(3001, 401, 5), size.fixed(113, 113, 23), size.fixed(109, 109, 37)
    window, stride, pad = 3, 2, 1
    down, across = ((side + 2 * pad - window) // stride + 1 for side in (h, w))
    x = uniform(1, planes, h, w, low=-1)
    y, mask = np.empty((planes, down, across), F32), np.empty((planes, down, across), I32)
    in_pieces(planes, pool, 32)
    shape = {"planes": planes, "height": h, "width": w, "pooled_height": down, "pooled_width": across}
    steps = {"window": window, "stride": stride, "pad": pad}
    return launch_of((across, down, planes), x=x, y=Output(y), mask=Output(mask), **shape, **steps)


def bilateral(size: Sizes) -> Problem:
    def rows(s: slice) -> Array:
        weighed, total = np.zeros((2, *image[s].shape), F32)
        for v, u in itertools.product(range(2 * radius + 1), repeat=2):
            value, apart = padded[shifted(s, v), u : u + w], (u - radius) ** 2 + (v - radius) ** 2
            weight = np.exp(-apart / (2 * space**2) - (value - image[s]) ** 2 / (2 * tone**2))
            weighed += weight * value
            total += weight
        return np.asarray(weighed / total)

    w, h, radius, space, tone = size(1931, 501, 67, 2), size(1087, 283, 45, 2), 4, 2.5, 0.2
    image = uniform(1, h, w)
    # So far from any pixel that it has no weight.
    padded = np.pad(image, radius, constant_values=100)
    result = Output(build((h, w), F32, rows, 64))
    sigmas = {"sigma_space": space, "sigma_range": tone}
    return launch_of((w, h), image=image, result=result, width=w, height=h, radius=radius, **sigmas)


def median(size: Sizes) -> Problem:
    def rows(s: slice) -> Array:
        window = [image[shifted(s, v - 1), u : u + w - 2] for v in range(3) for u in range(3)]
        for i, j in itertools.combinations(range(9), 2):
            window[i], window[j] = np.minimum(window[i], window[j]), np.maximum(window[i], window[j])
        return window[4]

    w, h = size(6007, 1931, 67, 2), size(4001, 1087, 45, 2)
    image = integers(1, 1 << 16, h, w, dtype=U16)
    result = image.copy()
    fill_interior(result, rows)
    return launch_of((w, h), image=image, result=Output(result), width=w, height=h)


def resize(size: Sizes) -> Problem:
    def blend(values: Array, positions: Array, axis: int) -> Array:
        before, fraction = positions >> 8, (positions & 255).reshape(-1, *[1] * (2 - axis))
        after = values.take(before + 1, axis, mode="clip")
        return np.asarray(values.take(before, axis) * (256 - fraction) + after * fraction)

    w, h = size(4033, 1279, 43, 2), size(3023, 719, 29, 2)
    new_w, new_h = size(6007, 1931, 67, 2), size(4501, 1087, 45, 2)
    image = integers(1, 256, h, w, 3, dtype=U8)
    sx, sy = (np.arange(new, dtype=I32) * ((old << 16) // new) >> 8 for old, new in ((w, new_w), (h, new_h)))
    result = Output(build((new_h, new_w, 3), U8, lambda s: (blend(blend(image, sy[s], 0), sx, 1) + 32768) >> 16))
    shape = {"width": U32(w), "height": U32(h), "new_width": U32(new_w), "new_height": U32(new_h)}
    return launch_of((new_w, new_h), image=image, result=result, **shape)


def knn(size: Sizes) -> Problem:
    """The coordinates are whole numbers, so that no rounding decides a tie."""

    def nearest(s: slice) -> Array:
        distances = (known * known).sum(1) - 2 * np.einsum("qd,dp->qp", queries[s], axes)
        keys = distances.astype(I64) * candidates + np.arange(candidates)
        return np.asarray(np.sort(np.partition(keys, k - 1)[:, :k]) % candidates)

    n, candidates, dimensions, k = size(30011, 3001, 301), size.fixed(1009, 701, 101), 13, 7
    queries, known = integers(1, 256, n, dimensions).astype(F32), integers(2, 256, candidates, dimensions).astype(F32)
    axes = known.T.copy()
    neighbours = Output(build((n, k), I32, nearest, 512))
    shape = {"count": n, "candidates": candidates, "dimensions": dimensions, "k": k}
    return launch_of((n,), queries=queries, known=known, neighbours=neighbours, **shape)


def dft(size: Sizes) -> Problem:
    n = size(6007, 1501, 211, 2)
    samples = uniform(1, n, 2, low=-1, dtype=F64)
    spectrum = np.fft.fft(samples[:, 0] + 1j * samples[:, 1]).view(F64)
    return launch_of((n,), samples=structs("re im", samples), spectrum=Output(structs("re im", spectrum)), n=n)


def crc32(size: Sizes) -> Problem:
    n, slot = size(150001, 10007, 301), size.fixed(1514, 1514, 91)
    packets, sizes = integers(1, 256, n, slot, dtype=U8), 60 + integers(2, slot - 59, n, dtype=U16)
    table = np.arange(256, dtype=U32)
    for _ in range(8):
        table = (table >> 1) ^ (table & 1) * U32(0xEDB88320)
    checksums = Output(np.array([zlib.crc32(packet[:end]) for packet, end in zip(packets, sizes, strict=True)], U32))
    return launch_of((n,), packets=packets, sizes=sizes, table=table, checksums=checksums, count=U32(n), slot=U32(slot))


def fdtd(size: Sizes) -> Problem:
    def stepped(seed: int, a: Array, a_axis: int, b: Array, b_axis: int) -> Output:
        before = uniform(seed, nz, ny, nx, low=-1)
        after = before.copy()
        after[:-1, :-1, :-1] -= rate * (np.diff(a, axis=a_axis)[inner] - np.diff(b, axis=b_axis)[inner])
        return Output(after, before)

    nx, ny, nz, rate = size(251, 151, 37, 3), size(233, 133, 13, 3), size(211, 111, 11, 3), 0.5
    inner = (slice(nz - 1), slice(ny - 1), slice(nx - 1))
    ex, ey, ez = (uniform(seed, nz, ny, nx, low=-1) for seed in (1, 2, 3))
    magnetic = {"hx": stepped(4, ez, 1, ey, 0), "hy": stepped(5, ex, 0, ez, 2), "hz": stepped(6, ey, 2, ex, 1)}
    return launch_of((nx, ny, nz), ex=ex, ey=ey, ez=ez, **magnetic, nx=nx, ny=ny, nz=nz, rate=rate)


def bellman_ford(size: Sizes) -> Problem:
    """A round in the middle of the search, when a third of the vertices are still unreached."""

    def relax(s: slice) -> None:
        for e in range(most):
            v = s.start + np.flatnonzero(degrees[s] > e)
            source, weight = edges[offsets[v] + e].T
            better = (costs[source] != unreached) & (costs[source] + weight < after[v])
            after[v[better]], parents[v[better]] = (costs[source] + weight)[better], source[better]

    n, most, unreached = size(2000003, 200003, 2003), 15, I64(1 << 62)
    degrees = integers(1, most + 1, n)
    offsets = np.append(0, degrees.cumsum()).astype(I32)
    edges = np.stack([integers(2, n, int(offsets[-1])), 1 + integers(3, 10**9, int(offsets[-1]))], 1)
    costs = np.where(uniform(4, n) < 1 / 3, unreached, integers(5, 10**10, n, dtype=I64))
    after, parents = costs.copy(), np.full(n, -1, I32)
    in_pieces(n, relax, 1 << 16)
    graph = {"offsets": offsets, "edges": structs("source weight", edges)}
    outputs = {"next": Output(after), "parents": Output(parents, np.full(n, -1, I32))}
    return launch_of((n,), **graph, costs=costs, **outputs, vertices=n, unreached=unreached)


def triangles(size: Sizes) -> Problem:
    """Each vertex links to some of the next 63, so that its neighbours fit the bits of a word."""
    n = size(500009, 20011, 501)
    linked = uniform(1, n, 64) < uniform(2, n, 1, high=0.4)
    linked &= np.arange(64) < n - np.arange(n)[:, None]
    linked[:, 0] = False
    vertices, steps = np.nonzero(linked)
    offsets, words = np.append(0, linked.sum(1).cumsum()), np.packbits(linked, 1, "little").view(U64).ravel()
    common = np.bitwise_count((words[vertices] >> steps.astype(U64)) & words[vertices + steps])
    counts = Output(np.bincount(vertices, common, n).astype(U64))
    graph = {"offsets": offsets.astype(U32), "neighbours": (vertices + steps).astype(U32)}
    return launch_of((n,), **graph, counts=counts, vertices=U32(n))


def merge_pass(size: Sizes) -> Problem:
    def in_runs(values: Array, length: int) -> Array:
        return build((n,), U32, lambda s: np.sort(values[s]), length)

    n, run = size(16000057, 500009, 3001), size.fixed(8192, 8192, 128)
    keys = in_runs(integers(1, 1 << 20, n, dtype=U32), run)
    return launch_of((n,), keys=keys, merged=Output(in_runs(keys, 2 * run)), n=n, run=run)


FIELD: Problems = {
    problem.__name__: problem
    for problem in (
        syr2k,
        trmm,
        adi,
        gramschmidt,
        eliminate,
        needleman,
        cutcp,
        tpacf,
        rmsnorm_backward,
        cross_entropy,
        embedding,
        max_pool,
        bilateral,
        median,
        resize,
        knn,
        dft,
        crc32,
        fdtd,
        bellman_ford,
        triangles,
        merge_pass,
    )
}
