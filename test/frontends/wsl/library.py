# Matrices, and the functions that are spelled out in others, against NumPy.
# RUN: %python %s %run
import numpy as np
from harness import assert_same, launch, saved

SOURCE = """
compute void matrices(device float[] a, device float[] out) {
    device float[] x = slice(a, gix() * 16, 16), y = slice(out, gix() * 32, 32);
    float4x4 m;
    for (uint i = 0; i < 16; i++)
        m[i / 4][i % 4] = x[i];
    float2x3 p = float2x3(m[0].xyz, m[1].xyz);
    matrix<float, 3, 2> q = {x[8], x[9], x[10], x[11], x[12], x[13]};
    float2x2 product = mul(p, q), mixed = -product * product + 2 * transpose(product) - 1;
    mixed[1] *= 3;
    mixed /= float2x2(half2x2(2));
    mixed++;
    for (uint i = 0; i < 4; i++) {
        y[i] = product[i / 2][i % 2];
        y[4 + i] = mixed[i / 2][i % 2];
        y[8 + i] = mul(m, m[3])[i];
        y[12 + i] = mul(m[3], mul(2, m))[i];
    }
    y[16] = determinant(m);
    y[17] = determinant(mul(q, p) + float3x3({1, 0, 0}, {0, 1, 0}, {0, 0, 1}));
    y[18] = float(p == p) + 2 * float(transpose(q) != p) + 4 * float(product == float2x2());
}

compute void functions(device float[] a, device float[] out) {
    device float[] x = slice(a, gix() * 6, 6), y = slice(out, gix() * 32, 32);
    float3 u = {x[0], x[1], x[2]}, v = normalize(float3(x[3], x[4], x[5]));
    float whole, fraction = modf(x[0], &whole);
    float3 mirrored = reflect(u, v), bent = refract(normalize(u), v, 1.25), facing = faceforward(u, u, v);
    float4 light = lit(x[0], x[1], 3), far = dst(float4(u, 5), float4(v, 7));
    float[23] all = {degrees(x[0]), radians(x[0]), smoothstep(-1, 2, x[0]), whole, fraction, distance(u, v),
        mirrored.x, mirrored.z, bent.x, bent.z, facing.y, light.x, light.y, light.z, light.w,
        far.x, far.y, far.z, far.w, ldexp(x[0], 3), ldexp(x[0], x[1]), f16tof32(f32tof16(x[0])), float(f32tof16(x[0]))};
    for (uint i = 0; i < all.length; i++)
        y[i] = all[i];
}

compute void edges(device float[] a, device int[] exponents, device float[] out) {
    uint i = gix();
    device float[] y = slice(out, i * 6, 6);
    y[0] = modf(a[i], &y[1]);
    y[2] = float(isnormal(a[i]));
    y[3] = float(isordered(a[i], 1));
    y[4] = float(isunordered(float2(1), float2(1, a[i])).y);
    y[5] = ldexp(a[i], exponents[i]);
}
"""


def run(entry: str, count: int, width: int, **inputs: np.ndarray) -> np.ndarray:
    buffers = {name: values.ravel() for name, values in inputs.items()}
    buffers["out"] = np.zeros(count * width, np.float32)
    return launch(saved(SOURCE), f"--entry {entry} --global {count}", buffers)["out"].reshape(count, width)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


random = np.random.default_rng(20)

# Small whole numbers make every result exact.
squares = random.integers(-4, 5, (40, 4, 4)).astype(np.float32)
for m, got in zip(squares, run("matrices", 40, 32, a=squares), strict=True):
    p, q = m[:2, :3], m.ravel()[8:14].reshape(3, 2)
    product = p @ q
    mixed = (-product * product + 2 * product.T - 1) * [[1], [3]] / 2 + 1
    determinants = [round(np.linalg.det(it.astype(np.float64))) for it in (m, q @ p + np.eye(3))]
    tests = 1 + 2 * (p != q.T).any() + 4 * (not product.any())
    expected = [*product.ravel(), *mixed.ravel(), *m @ m[3], *m[3] @ (2 * m), *determinants, tests]
    assert list(got[:19]) == expected, (got, expected)

inputs = random.uniform(-3, 3, (200, 6)).astype(np.float32)
u, v = inputs[:, :3].astype(np.float64), unit(inputs[:, 3:].astype(np.float64))
x, y, one = u[:, 0], u[:, 1], np.ones(200)
along, cosine = (u * v).sum(1, keepdims=True), (unit(u) * v).sum(1, keepdims=True)
square = 1 - 1.25**2 * (1 - cosine**2)
bent = np.where(square < 0, 0, 1.25 * unit(u) - (1.25 * cosine + np.sqrt(abs(square))) * v)
mirrored, share, narrow = u - 2 * along * v, np.clip((x + 1) / 3, 0, 1), x.astype(np.float16)
columns = [np.degrees(x), np.radians(x), share**2 * (3 - 2 * share), *np.modf(x)[::-1], np.linalg.norm(u - v, axis=1)]
columns += [mirrored[:, 0], mirrored[:, 2], bent[:, 0], bent[:, 2], -y * np.sign(along[:, 0])]
columns += [one, np.maximum(x, 0), np.where((x < 0) | (y < 0), 0, y**3), one, one, y * v[:, 1], u[:, 2], 7 * one]
columns += [x * 8, x * 2**y, narrow, narrow.view(np.uint16)]
np.testing.assert_allclose(run("functions", 200, 32, a=inputs)[:, :23], np.stack(columns, 1), rtol=1e-5, atol=1e-5)

special = np.array([0, -0.0, -2, 1e-40, 1.2e-38, 3e38, np.inf, -np.inf, np.nan, 2.75, -1.5, 1e-30], np.float32)
exponents = np.array([300, 5, 127, 200, -10, -270, -3, 3, 1, -149, 2, 130], np.int32)
is_normal = np.isfinite(special) & (abs(special) >= np.finfo(np.float32).tiny)
with np.errstate(all="ignore"):
    columns = [*np.modf(special), is_normal, ~np.isnan(special), np.isnan(special), np.ldexp(special, exponents)]
assert_same(run("edges", 12, 6, a=special, exponents=exponents), np.stack(columns, 1).astype(np.float32))
