// suite_kernels.wsl for the peers, statement for statement. It follows peers.h.

// ---- After PolyBench/GPU, which accumulates in memory ----

KERNEL void gemm(IN(float) a, IN(float) b, OUT(float) c, float alpha, float beta, int n) {
    int j = GIX;
    int i = GIY;
    if (i < n && j < n) {
        c[i * n + j] *= beta;
        for (int k = 0; k < n; k++)
            c[i * n + j] += alpha * a[i * n + k] * b[k * n + j];
    }
}

KERNEL void syrk(IN(float) a, OUT(float) c, float alpha, float beta, int n, int m) {
    int j = GIX;
    int i = GIY;
    if (i < n && j < n) {
        c[i * n + j] *= beta;
        for (int k = 0; k < m; k++)
            c[i * n + j] += alpha * a[i * m + k] * a[j * m + k];
    }
}

KERNEL void atax_rows(IN(float) a, IN(float) x, OUT(float) y, int rows, int columns) {
    int i = GIX;
    if (i < rows) {
        y[i] = 0.0f;
        for (int j = 0; j < columns; j++)
            y[i] += a[i * columns + j] * x[j];
    }
}

KERNEL void atax_columns(IN(float) a, IN(float) x, OUT(float) y, int rows, int columns) {
    int j = GIX;
    if (j < columns) {
        y[j] = 0.0f;
        for (int i = 0; i < rows; i++)
            y[j] += a[i * columns + j] * x[i];
    }
}

KERNEL void conv3x3(IN(float) a, OUT(float) b, int rows, int columns) {
    int j = GIX;
    int i = GIY;
    if (i > 0 && j > 0 && i < rows - 1 && j < columns - 1) {
        b[i * columns + j] =
            0.3f * a[(i - 1) * columns + (j - 1)] + 0.6f * a[(i - 1) * columns + j]
            - 0.7f * a[(i - 1) * columns + (j + 1)] - 0.2f * a[i * columns + (j - 1)]
            + 0.8f * a[i * columns + j] - 0.4f * a[i * columns + (j + 1)]
            + 0.5f * a[(i + 1) * columns + (j - 1)] + 0.9f * a[(i + 1) * columns + j]
            + 0.1f * a[(i + 1) * columns + (j + 1)];
    }
}

KERNEL void jacobi(IN(float) a, OUT(float) b, int n) {
    int j = GIX;
    int i = GIY;
    if (i >= 1 && i < n - 1 && j >= 1 && j < n - 1) {
        b[i * n + j] = 0.2f * (a[i * n + j] + a[i * n + (j - 1)] + a[i * n + (j + 1)]
                               + a[(i + 1) * n + j] + a[(i - 1) * n + j]);
    }
}

// A row of the upper triangle, and its mirror image, per work-item.
KERNEL void covariance(IN(float) data, OUT(float) cov, int samples, int m) {
    int p = GIX;
    if (p < m) {
        for (int q = p; q < m; q++) {
            cov[p * m + q] = 0.0f;
            for (int i = 0; i < samples; i++)
                cov[p * m + q] += data[i * m + p] * data[i * m + q];
            cov[q * m + p] = cov[p * m + q];
        }
    }
}

// ---- After Rodinia and Parboil ----

// Several time steps on a 16 by 16 tile, whose valid part shrinks by one cell a step.
KERNEL void hotspot(IN(float) power, IN(float) source, OUT(float) result, int n, int steps,
                    float rate, float gx, float gy, float gz, float ambient) {
    SHARED float temp[16][16];
    SHARED float heat[16][16];
    SHARED float next[16][16];
    int tx = LIX;
    int ty = LIY;
    int left = (16 - 2 * steps) * BIX - steps;
    int top = (16 - 2 * steps) * BIY - steps;
    int x = left + tx;
    int y = top + ty;
    bool inside = x >= 0 && x < n && y >= 0 && y < n;
    if (inside) {
        temp[ty][tx] = source[y * n + x];
        heat[ty][tx] = power[y * n + x];
    }
    BARRIER;
    int west = max(tx - 1, max(-left, 0));
    int east = min(tx + 1, min(n - 1 - left, 15));
    int north = max(ty - 1, max(-top, 0));
    int south = min(ty + 1, min(n - 1 - top, 15));
    bool computed = false;
    for (int i = 0; i < steps; i++) {
        computed = inside && tx > i && tx < 15 - i && ty > i && ty < 15 - i;
        if (computed) {
            float own = temp[ty][tx];
            next[ty][tx] = own + rate * (heat[ty][tx] + (temp[south][tx] + temp[north][tx] - 2.0f * own) * gy
                                         + (temp[ty][east] + temp[ty][west] - 2.0f * own) * gx + (ambient - own) * gz);
        }
        BARRIER;
        if (i == steps - 1)
            break;
        if (computed)
            temp[ty][tx] = next[ty][tx];
        BARRIER;
    }
    if (computed)
        result[y * n + x] = next[ty][tx];
}

// Gradients and diffusion coefficients of a column-major image. Tables give the neighbouring rows and columns.
KERNEL void srad(IN(float) image, IN(int) north, IN(int) south, IN(int) west, IN(int) east,
                 OUT(float) c, OUT(float) dn, OUT(float) ds, OUT(float) dw, OUT(float) de,
                 float q0, int rows, int count) {
    int e = GIX;
    if (e < count) {
        int row = e % rows;
        int column = e / rows;
        float own = image[e];
        float up = image[north[row] + rows * column] - own;
        float down = image[south[row] + rows * column] - own;
        float left = image[row + rows * west[column]] - own;
        float right = image[row + rows * east[column]] - own;
        float gradient = (up * up + down * down + left * left + right * right) / (own * own);
        float laplacian = (up + down + left + right) / own;
        float scale = 1.0f + 0.25f * laplacian;
        float q = (0.5f * gradient - 0.0625f * (laplacian * laplacian)) / (scale * scale);
        float coefficient = 1.0f / (1.0f + (q - q0) / (q0 * (1.0f + q0)));
        if (coefficient < 0.0f)
            coefficient = 0.0f;
        else if (coefficient > 1.0f)
            coefficient = 1.0f;
        dn[e] = up;
        ds[e] = down;
        dw[e] = left;
        de[e] = right;
        c[e] = coefficient;
    }
}

typedef struct { float lat; float lng; } Place;

KERNEL void nearest(IN(Place) places, OUT(float) distances, int n, float lat, float lng) {
    int i = GIX;
    if (i < n) {
        Place place = places[i];
        distances[i] = sqrt((lat - place.lat) * (lat - place.lat) + (lng - place.lng) * (lng - place.lng));
    }
}

typedef struct { int first; int count; } Node;

// Expands the frontier. Its nodes all have one cost, so work-items that meet at a node write the same values.
KERNEL void bfs(IN(Node) nodes, IN(int) edges, OUT(uchar) frontier, OUT(uchar) reached, IN(uchar) visited,
                OUT(int) cost, int n) {
    int v = GIX;
    if (v < n && frontier[v] != 0) {
        frontier[v] = 0;
        for (int e = nodes[v].first; e < nodes[v].first + nodes[v].count; e++) {
            int other = edges[e];
            if (visited[other] == 0) {
                cost[other] = cost[v] + 1;
                reached[other] = 1;
            }
        }
    }
}

typedef struct { float kx; float ky; float kz; float magnitude; } Sample;

KERNEL void mriq(IN(Sample) samples, IN(float) x, IN(float) y, IN(float) z, OUT(float) qr, OUT(float) qi,
                 int voxels, int count) {
    int v = GIX;
    if (v < voxels) {
        float px = x[v];
        float py = y[v];
        float pz = z[v];
        float re = qr[v];
        float im = qi[v];
        for (int k = 0; k < count; k++) {
            float phase = 6.2831853f * (samples[k].kx * px + samples[k].ky * py + samples[k].kz * pz);
            re += samples[k].magnitude * cos(phase);
            im += samples[k].magnitude * sin(phase);
        }
        qr[v] = re;
        qi[v] = im;
    }
}

KERNEL void spmv(IN(int) starts, IN(int) columns, IN(float) values, IN(float) x, OUT(float) y, int rows) {
    int row = GIX;
    if (row < rows) {
        float sum = 0.0f;
        for (int e = starts[row]; e < starts[row + 1]; e++)
            sum += values[e] * x[columns[e]];
        y[row] = sum;
    }
}

// ---- Machine learning, after the first versions in llm.c ----

KERNEL void layernorm(IN(float) x, IN(float) weight, IN(float) bias, OUT(float) y, OUT(float) means,
                      OUT(float) scales, int rows, int channels) {
    int row = GIX;
    if (row < rows) {
        int start = row * channels;
        float mean = 0.0f;
        for (int i = 0; i < channels; i++)
            mean += x[start + i];
        mean /= (float)channels;
        float variance = 0.0f;
        for (int i = 0; i < channels; i++) {
            float centred = x[start + i] - mean;
            variance += centred * centred;
        }
        float scale = 1.0f / sqrt(variance / (float)channels + 1e-5f);
        for (int i = 0; i < channels; i++)
            y[start + i] = scale * (x[start + i] - mean) * weight[i] + bias[i];
        means[row] = mean;
        scales[row] = scale;
    }
}

KERNEL void gelu(IN(float) x, OUT(float) y, int n) {
    int i = GIX;
    if (i < n) {
        float v = x[i];
        y[i] = 0.5f * v * (1.0f + tanh(0.79788456f * (v + 0.044715f * v * v * v)));
    }
}

KERNEL void softmax(IN(float) x, OUT(float) y, int rows, int columns) {
    int row = GIX;
    if (row < rows) {
        int start = row * columns;
        float largest = -INFINITY;
        for (int j = 0; j < columns; j++) {
            if (x[start + j] > largest)
                largest = x[start + j];
        }
        float sum = 0.0f;
        for (int j = 0; j < columns; j++) {
            y[start + j] = exp(x[start + j] - largest);
            sum += y[start + j];
        }
        for (int j = 0; j < columns; j++)
            y[start + j] /= sum;
    }
}

// Causal scores [batch, head, query, key] from qkv [batch, token, 3, head, size].
KERNEL void attention(IN(float) qkv, OUT(float) scores, int batches, int tokens, int channels, int heads) {
    int id = GIX;
    if (id < batches * heads * tokens * tokens) {
        int key = id % tokens;
        int query = (id / tokens) % tokens;
        if (key > query) {
            scores[id] = -INFINITY;
            return;
        }
        int head = (id / (tokens * tokens)) % heads;
        int batch = id / (heads * tokens * tokens);
        int size = channels / heads;
        int q = (batch * tokens + query) * 3 * channels + head * size;
        int k = (batch * tokens + key) * 3 * channels + head * size + channels;
        float sum = 0.0f;
        for (int i = 0; i < size; i++)
            sum += qkv[q + i] * qkv[k + i];
        scores[id] = sum * (1.0f / sqrt((float)size));
    }
}

// y = x * transpose(weight) + bias. As in llm.c, the x axis of the launch runs over rows.
KERNEL void linear_bf16(IN(bfloat) x, IN(bfloat) weight, IN(bfloat) bias, OUT(float) y,
                        int rows, int inputs, int outputs) {
    int row = GIX;
    int o = GIY;
    if (row < rows && o < outputs) {
        float sum = widen(bias[o]);
        for (int i = 0; i < inputs; i++)
            sum += widen(x[row * inputs + i]) * widen(weight[o * inputs + i]);
        y[row * outputs + o] = sum;
    }
}

// NCHW, with stride 1 and the zero padding that keeps the size. The z axis runs over images and filters.
KERNEL void conv2d(IN(float) x, IN(float) weight, IN(float) bias, OUT(float) y,
                   int images, int channels, int filters, int h, int w, int size) {
    int column = GIX;
    int row = GIY;
    int plane = GIZ;
    if (column < w && row < h && plane < images * filters) {
        int image = plane / filters;
        int f = plane % filters;
        float sum = bias[f];
        for (int c = 0; c < channels; c++) {
            for (int p = 0; p < size; p++) {
                for (int q = 0; q < size; q++) {
                    int i = row + p - size / 2;
                    int j = column + q - size / 2;
                    if (i >= 0 && i < h && j >= 0 && j < w) {
                        sum += x[((image * channels + c) * h + i) * w + j]
                               * weight[((f * channels + c) * size + p) * size + q];
                    }
                }
            }
        }
        y[(plane * h + row) * w + column] = sum;
    }
}

// A grid-stride loop, a tree in each group, and one float atomic per group.
KERNEL void sum_atomic(IN(float) x, OUT(float) total, int n) {
    SHARED float part[256];
    int t = LIX;
    float sum = 0.0f;
    for (int i = GIX; i < n; i += GSX)
        sum += x[i];
    part[t] = sum;
    BARRIER;
    for (int stride = 128; stride > 0; stride /= 2) {
        if (t < stride)
            part[t] += part[t + stride];
        BARRIER;
    }
    if (t == 0)
        atomicAdd(&total[0], part[0]);
}
