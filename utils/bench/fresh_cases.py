"""The inputs and references of fresh_kernels.wsl."""

from dataclasses import replace

import numpy as np
from arrays import F32, F64, I32, U8, U32, Array, Tolerance, build, in_pieces, integers, structs, uniform
from problem import Output, Problem, Problems, Sizes, launch_of

U64, I64 = np.uint64, np.int64


def gesummv(size: Sizes) -> Problem:
    n, alpha, beta = size(4001, 2801, 203, 2), F64(1.5), F64(1.2)
    a, b, x = uniform(1, n, n, dtype=F64), uniform(2, n, n, dtype=F64), uniform(3, n, dtype=F64)
    tmp = a @ x
    y = alpha * tmp + beta * (b @ x)
    return launch_of((n,), a=a, b=b, x=x, y=Output(y), tmp=Output(tmp), alpha=alpha, beta=beta, n=n)


def doitgen(size: Sizes) -> Problem:
    r, q, p = size(251, 75, 7), size.fixed(221, 71, 13), size.fixed(163, 131, 37)
    a, c4 = uniform(1, r * q, p, dtype=F64), uniform(2, p, p, dtype=F64)
    return launch_of((p, q, r), a=a, c4=c4, sum=Output(a @ c4), nr=r, nq=q, np=p)


def kmeans(size: Sizes) -> Problem:
    def nearest(s: slice) -> Array:
        distances = sum((row[s] - centre[:, None]) ** 2 for row, centre in zip(features, centres.T, strict=True))
        return np.asarray(np.argmin(distances, 0))

    n, clusters, dimensions = size(494021, 100003, 1001), 23, 34
    features, centres = uniform(1, dimensions, n), uniform(2, clusters, dimensions)
    membership = Output(build((n,), I32, nearest, 8192))
    shape = {"points": n, "clusters": clusters, "dimensions": dimensions}
    problem = launch_of((n,), features=features, centres=centres, membership=membership, **shape)
    # A fused rounding can decide a near tie.
    return replace(problem, tolerance=Tolerance(outliers=1e-4), same_rounding=True)


def pathfinder(size: Sizes) -> Problem:
    n, rows = size(2000003, 300007, 1001), 19
    wall, source = integers(1, 10, rows, n), integers(2, 10, n)
    costs = source
    for row in wall:
        padded = np.pad(costs, 1, mode="edge")
        costs = np.minimum(np.minimum(padded[:-2], costs), padded[2:]) + row
    groups = -(-n // (256 - 2 * rows))
    return launch_of((256 * groups,), (256,), wall=wall, source=source, results=Output(costs), columns=n, rows=rows)


def sad(size: Sizes) -> Problem:
    def offset(s: slice) -> Array:
        dy, dx = divmod(s.start, side)
        differences = np.abs(covered - padded[dy : dy + 8 * down, dx : dx + 8 * across])
        return np.asarray(differences.reshape(down, 8, -1).sum(1, dtype=np.int16).reshape(-1, 8).sum(1))

    w, h, reach = size(1918, 638, 43, 2, 2) + 8, size(1078, 358, 21, 2, 2) + 8, size.fixed(8, 7, 3)
    side, across, down = 2 * reach + 1, w // 8, h // 8
    frame, reference = integers(1, 256, h, w, dtype=U8), integers(2, 256, h, w, dtype=U8)
    covered, padded = frame[: 8 * down, : 8 * across].astype(np.int16), np.pad(reference, reach, mode="edge")
    sums = Output(build((side * side, across * down), np.uint16, offset, 1).T.copy())
    grid = (side * side, across * down)
    return launch_of(grid, frame=frame, reference=reference, sums=sums, width=w, height=h, range=reach)


def attention_values(size: Sizes) -> Problem:
    b, t, h, width = size.fixed(3, 1, 2), size(301, 301, 29, 2), size.fixed(12, 12, 3), size.fixed(64, 64, 10)
    weights, qkv = uniform(1, b, h, t, t), uniform(2, b, t, 3, h, width, low=-1)
    result = Output((np.tril(weights) @ qkv[:, :, 2].transpose(0, 2, 1, 3)).transpose(0, 2, 1, 3).copy())
    shape = {"batches": b, "tokens": t, "channels": h * width, "heads": h}
    return launch_of((b * t * h,), weights=weights, qkv=qkv, result=result, **shape)


def dilate(size: Sizes) -> Problem:
    def rows(s: slice) -> Array:
        tall = np.maximum.reduce([padded[s.start + v : s.stop + v] for v in window])
        return np.asarray(np.maximum.reduce([tall[:, u : u + w] for u in window]))

    w, h, radius = size(4033, 1279, 67, 2), size(3023, 719, 45, 2), 2
    image, window = integers(1, 256, h, w, 3, dtype=U8), range(2 * radius + 1)
    padded = np.pad(image, [(radius, radius), (radius, radius), (0, 0)])
    result = Output(build(image.shape, U8, rows))
    return launch_of((w, h), image=image, result=result, width=w, height=h, radius=radius)


def integral_rows(size: Sizes) -> Problem:
    w, h = size(4033, 4033, 131, 2), size(3023, 1511, 77, 2)
    pitch = -(-w // 64) * 64
    image = integers(1, 256, h, pitch, dtype=U8)
    sums = Output(build((h, w), U32, lambda s: image[s, :w].cumsum(1, dtype=U32)))
    squares = Output(build((h, w), U64, lambda s: (image[s, :w].astype(U64) ** 2).cumsum(1)))
    return launch_of((h,), image=image, sums=sums, squares=squares, width=U32(w), height=U32(h), pitch=U32(pitch))


def hamming(size: Sizes) -> Problem:
    def match(s: slice) -> None:
        found = sum(np.bitwise_count(queries[s, w, None] ^ words[w]).astype(np.uint16) for w in range(4))
        matches[s], distances[s] = np.argmin(found, 1), np.partition(found, 1)[:, :2]

    n, candidates = size(20011, 5003, 301, 2), size(5003, 3001, 101, 2)
    queries, known = integers(1, 1 << 64, n, 4, dtype=U64), integers(2, 1 << 64, candidates, 4, dtype=U64)
    words, matches, distances = known.T.copy(), np.empty(n, I32), np.empty((n, 2), U32)
    in_pieces(n, match, 64)
    outputs = {"matches": Output(matches), "distances": Output(distances)}
    return launch_of((n,), queries=queries, known=known, **outputs, count=n, candidates=candidates)


def lbm(size: Sizes) -> Problem:
    def rows(s: slice) -> Array:
        y = np.arange(s.start, s.stop)
        f = np.stack([np.roll(cells[(y - ey[k]) % ny, :, k], ex[k], 1) for k in range(9)])
        cx, cy = (speeds.astype(F32)[:, None, None] for speeds in (ex, ey))
        density = f.sum(0)
        ux, uy = (f * cx).sum(0) / density, (f * cy).sum(0) / density
        along = 3 * (cx * ux + cy * uy)
        balance = weights[:, None, None] * density * (1 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy))
        return np.where(obstacles[s], f[opposite], f + omega * (balance - f)).transpose(1, 2, 0)

    nx, ny, omega = size(2503, 1201, 53, 2), size(1501, 701, 37, 2), 1.85
    ex, ey = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1], I32), np.array([0, 0, 1, 0, -1, 1, 1, -1, -1], I32)
    weights, opposite = np.array([16, 4, 4, 4, 4, 1, 1, 1, 1], F32) / 36, np.array([0, 3, 4, 1, 2, 7, 8, 5, 6], I32)
    cells = uniform(1, ny, nx, 9, low=0.9, high=1.1) * weights
    # A cylinder in the flow.
    obstacles = (np.hypot(np.arange(nx) - nx / 4, np.arange(ny)[:, None] - ny / 2) < ny / 9).view(U8)
    tables = {"obstacles": obstacles, "ex": ex, "ey": ey, "weights": weights, "opposite": opposite}
    after = Output(build(cells.shape, F32, rows, 16))
    return launch_of((nx, ny), cells=cells, next=after, **tables, nx=nx, ny=ny, omega=omega)


def lennard_jones(size: Sizes) -> Problem:
    """Atoms near the points of a lattice. Each lists the 80 nearest points, which wrap around at the faces."""

    def force(s: slice) -> Array:
        at = np.unravel_index(np.arange(s.start, s.stop), (side,) * 3)
        moved = tuple(axis + by[:, None] for axis, by in zip(at, steps.T, strict=True))
        neighbours[:, s] = np.ravel_multi_index(moved, (side,) * 3, mode="wrap")
        offsets = [axis[s] - axis[neighbours[:, s]] for axis in axes]
        inverse = 1 / sum(d * d for d in offsets)
        cube = inverse * inverse * inverse
        pull = np.where(inverse > 1 / cutoff2, inverse * cube * (lj1 * cube - lj2), 0)
        return np.stack([(d * pull).sum(0) for d in offsets], 1)

    side, cutoff2, lj1, lj2 = size(73, 43, 9, 3), F64(6.25), F64(48), F64(24)
    n, steps = side**3, np.array([step for step in np.indices((5, 5, 5)).reshape(3, -1).T - 2 if 0 < step @ step < 7])
    axes = 1.1 * np.indices((side,) * 3).reshape(3, n) + uniform(1, 3, n, high=0.2, dtype=F64)
    neighbours = np.empty((len(steps), n), I32)
    forces = Output(structs("x y z", build((n, 3), F64, force, 2048)))
    constants = {"atoms": n, "listed": len(steps), "cutoff2": cutoff2, "lj1": lj1, "lj2": lj2}
    return launch_of((n,), positions=structs("x y z", axes.T.copy()), neighbours=neighbours, forces=forces, **constants)


def min_plus(size: Sizes) -> Problem:
    n = size(1201, 457, 67, 3)
    lengths = np.where(uniform(1, n, n) < 0.1, 1 + integers(2, 1000, n, n), I32(10**9))
    np.fill_diagonal(lengths, 0)
    after = build((n, n), I32, lambda s: (lengths[s.start, :, None] + lengths).min(0), 1)
    return launch_of((n, n), lengths=lengths, next=Output(after), n=n)


def pagerank(size: Sizes) -> Problem:
    """The numbers of links to a vertex follow a power law."""

    def pull(s: slice) -> Array:
        return np.add.reduceat(shares[sources[offsets[s.start] : offsets[s.stop]]], offsets[s] - offsets[s.start])

    n, damping = size(1500007, 300007, 2003), F64(0.85)
    offsets = np.append(0, (4 / uniform(1, n, low=1e-4) ** 0.6).astype(I64).cumsum())
    sources, ranks = integers(2, n, int(offsets[-1]), dtype=U32), uniform(3, n, high=2 / n, dtype=F64)
    degrees = np.bincount(sources, minlength=n).astype(U32)
    shares = ranks / np.maximum(degrees, 1)
    after = Output((1 - damping) / n + damping * build((n,), F64, pull, 1 << 16))
    graph = {"offsets": offsets, "sources": sources, "degrees": degrees}
    return launch_of((n,), **graph, ranks=ranks, next=after, vertices=U32(n), damping=damping)


def bitonic(size: Sizes) -> Problem:
    n = size(16000057, 1000003, 3001)
    keys, whole = integers(1, 1 << 32, n, dtype=U32), n // 512 * 512
    after = np.append(np.sort(keys[:whole].reshape(-1, 512)), np.sort(keys[whole:]))
    return launch_of((-(-n // 512) * 256,), (256,), keys=Output(after, keys), n=U32(n))


def rank_sort(size: Sizes) -> Problem:
    n = size(40009, 10007, 501, 2)
    # Times in nanoseconds, of which some are equal.
    keys = (integers(1, 4 * n, n, dtype=I64) - n) * 10**9
    order = np.argsort(keys, kind="stable").astype(I32)
    return launch_of((n,), keys=keys, sorted=Output(keys[order]), order=Output(order), n=n)


FRESH: Problems = {
    problem.__name__: problem
    for problem in (
        gesummv,
        doitgen,
        kmeans,
        pathfinder,
        sad,
        attention_values,
        dilate,
        integral_rows,
        hamming,
        lbm,
        lennard_jones,
        min_plus,
        pagerank,
        bitonic,
        rank_sort,
    )
}
