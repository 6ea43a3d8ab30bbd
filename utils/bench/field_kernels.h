// field_kernels.wsl for the peers, statement for statement. It follows peers.h.

// ---- Linear algebra, after PolyBench ----

// The lower triangle of c = alpha * (a * transpose(b) + b * transpose(a)) + beta * c.
KERNEL void syr2k(IN(double) a, IN(double) b, OUT(double) c, double alpha, double beta, int n, int m) {
    int j = GIX;
    int i = GIY;
    if (i < n && j <= i) {
        c[i * n + j] *= beta;
        for (int k = 0; k < m; k++)
            c[i * n + j] += alpha * a[i * m + k] * b[j * m + k] + alpha * b[i * m + k] * a[j * m + k];
    }
}

// c = alpha * a * b, where a is upper triangular with a unit diagonal. All three are column-major.
KERNEL void trmm(IN(float) a, IN(float) b, OUT(float) c, float alpha, int m, int n) {
    int i = GIX;
    int j = GIY;
    if (i >= m || j >= n)
        return;
    float sum = b[i + j * m];
    for (int k = i + 1; k < m; k++)
        sum += a[i + k * m] * b[k + j * m];
    c[i + j * m] = alpha * sum;
}

// Half a step of implicit heat flow: a tridiagonal solve along each inner row, with the border held at 1.
KERNEL void adi(IN(double) u, OUT(double) v, OUT(double) p, OUT(double) q, double r, int n) {
    int i = GIX + 1;
    if (i > n - 2)
        return;
    p[i * n] = 0.0;
    q[i * n] = 1.0;
    for (int j = 1; j <= n - 2; j++) {
        double right = r * u[(i - 1) * n + j] + (1.0 - 2.0 * r) * u[i * n + j] + r * u[(i + 1) * n + j];
        double pivot = 1.0 + 2.0 * r - r * p[i * n + j - 1];
        p[i * n + j] = r / pivot;
        q[i * n + j] = (right + r * q[i * n + j - 1]) / pivot;
    }
    v[i * n + n - 1] = 1.0;
    for (int j = n - 2; j >= 0; j--)
        v[i * n + j] = p[i * n + j] * v[i * n + j + 1] + q[i * n + j];
}

// Step k of a QR decomposition: takes column k of q out of each later column of a.
KERNEL void gramschmidt(OUT(float) a, OUT(float) r, IN(float) q, int rows, int columns, int k) {
    int j = GIX;
    if (j > k && j < columns) {
        r[k * columns + j] = 0.0f;
        for (int i = 0; i < rows; i++)
            r[k * columns + j] += q[i * columns + k] * a[i * columns + j];
        for (int i = 0; i < rows; i++)
            a[i * columns + j] -= q[i * columns + k] * r[k * columns + j];
    }
}

// ---- After Rodinia and Parboil ----

// Step t of Gaussian elimination on a * x = b. As in Rodinia, the x axis of the launch runs over rows.
KERNEL void eliminate(IN(float) multipliers, OUT(float) a, OUT(float) b, int n, int t) {
    int x = GIX;
    int y = GIY;
    if (x >= n - 1 - t || y >= n - t)
        return;
    int row = x + t + 1;
    a[row * n + y + t] -= multipliers[row] * a[t * n + y + t];
    if (y == 0)
        b[row] -= multipliers[row] * b[t];
}

// The Needleman-Wunsch score of a pair of proteins per group, one antidiagonal at a time. m is below 128.
KERNEL void needleman(IN(uchar) first, IN(uchar) second, IN(int) similarity, OUT(int) scores, int m, int n,
                      int penalty) {
    SHARED int diagonals[3][128];
    int pair = BIX;
    int i = LIX;
    for (int d = 0; d <= m + n; d++) {
        int j = d - i;
        if (i <= m && j >= 0 && j <= n) {
            int score = -d * penalty;
            if (i > 0 && j > 0) {
                int match = similarity[(int)first[pair * m + i - 1] * 20 + (int)second[pair * n + j - 1]];
                int up = diagonals[(d - 1) % 3][i - 1] - penalty;
                int left = diagonals[(d - 1) % 3][i] - penalty;
                score = max(diagonals[(d - 2) % 3][i - 1] + match, max(up, left));
            }
            diagonals[d % 3][i] = score;
        }
        BARRIER;
    }
    if (i == 0)
        scores[pair] = diagonals[(m + n) % 3][m];
}

typedef struct { float x; float y; float z; float charge; } Atom;

// The Coulomb potential at each point of a lattice, smoothed to zero at the cutoff.
KERNEL void cutcp(IN(Atom) atoms, OUT(float) lattice, int count, int nx, int ny, int nz, float spacing, float cutoff) {
    int i = GIX;
    int j = GIY;
    int k = GIZ;
    if (i >= nx || j >= ny || k >= nz)
        return;
    float cutoff2 = cutoff * cutoff;
    float potential = 0.0f;
    for (int a = 0; a < count; a++) {
        float dx = atoms[a].x - (float)i * spacing;
        float dy = atoms[a].y - (float)j * spacing;
        float dz = atoms[a].z - (float)k * spacing;
        float r2 = dx * dx + dy * dy + dz * dz;
        if (r2 >= cutoff2)
            continue;
        float s = 1.0f - r2 / cutoff2;
        potential += atoms[a].charge / sqrt(r2) * s * s;
    }
    lattice[(k * ny + j) * nx + i] = potential;
}

typedef struct { double x; double y; double z; } Direction;

// A histogram per group of the angles between observed and random galaxies. The edges of the bins are falling cosines.
KERNEL void tpacf(IN(Direction) observed, IN(Direction) randoms, IN(double) edges, OUT(uint) histograms, int n, int m,
                  int bins) {
    SHARED uint counts[32];
    int t = LIX;
    int i = GIX;
    if (t < bins)
        counts[t] = 0;
    BARRIER;
    if (i < n) {
        Direction own = observed[i];
        for (int j = 0; j < m; j++) {
            double cosine = own.x * randoms[j].x + own.y * randoms[j].y + own.z * randoms[j].z;
            if (cosine >= edges[0] || cosine < edges[bins])
                continue;
            int low = 0;
            int high = bins;
            while (high > low + 1) {
                int middle = (low + high) / 2;
                if (cosine >= edges[middle])
                    high = middle;
                else
                    low = middle;
            }
            ATOMIC_ADD(&counts[low], 1u);
        }
    }
    BARRIER;
    if (t < bins)
        histograms[BIX * bins + t] = counts[t];
}

// ---- Machine learning, after llm.c ----

// Adds the gradient of RMS normalization with respect to its input.
KERNEL void rmsnorm_backward(OUT(float) dx, IN(float) dy, IN(float) x, IN(float) weight, int rows, int channels) {
    int row = GIX;
    if (row >= rows)
        return;
    int start = row * channels;
    float squares = 0.0f;
    for (int i = 0; i < channels; i++)
        squares += x[start + i] * x[start + i];
    float scale = 1.0f / sqrt(squares / (float)channels + 1e-5f);
    float mean = 0.0f;
    for (int i = 0; i < channels; i++)
        mean += weight[i] * dy[start + i] * x[start + i] * scale;
    mean /= (float)channels;
    for (int i = 0; i < channels; i++)
        dx[start + i] += (weight[i] * dy[start + i] - x[start + i] * scale * mean) * scale;
}

// The cross-entropy loss of a row of logits per group.
KERNEL void cross_entropy(IN(float) logits, IN(int) targets, OUT(float) losses, int vocabulary) {
    SHARED float partial[256];
    int t = LIX;
    int row = BIX;
    long start = (long)row * (long)vocabulary;
    float largest = -INFINITY;
    for (int i = t; i < vocabulary; i += 256)
        largest = max(largest, logits[start + (long)i]);
    partial[t] = largest;
    for (int stride = 128; stride >= 1; stride /= 2) {
        BARRIER;
        if (t < stride)
            partial[t] = max(partial[t], partial[t + stride]);
    }
    BARRIER;
    largest = partial[0];
    BARRIER;
    float sum = 0.0f;
    for (int i = t; i < vocabulary; i += 256)
        sum += exp(logits[start + (long)i] - largest);
    partial[t] = sum;
    for (int stride = 128; stride >= 1; stride /= 2) {
        BARRIER;
        if (t < stride)
            partial[t] += partial[t + stride];
    }
    if (t == 0)
        losses[row] = log(partial[0]) + largest - logits[start + (long)targets[row]];
}

// The sum of each token's embedding and its position's.
KERNEL void embedding(IN(int) tokens, IN(float) words, IN(float) positions, OUT(float) result, int batches, int steps,
                      int channels) {
    int total = batches * steps * channels;
    for (int i = GIX; i < total; i += GSX) {
        int bt = i / channels;
        int t = bt % steps;
        int c = i % channels;
        result[i] = words[tokens[bt] * channels + c] + positions[t * channels + c];
    }
}

// The largest value in each window of each plane, and where it was.
KERNEL void max_pool(IN(float) x, OUT(float) y, OUT(int) mask, int planes, int height, int width, int pooled_height,
                     int pooled_width, int window, int stride, int pad) {
    int px = GIX;
    int py = GIY;
    int plane = GIZ;
    if (px >= pooled_width || py >= pooled_height || plane >= planes)
        return;
    int top = py * stride - pad;
    int left = px * stride - pad;
    int bottom = min(top + window, height);
    int right = min(left + window, width);
    float largest = -INFINITY;
    int at = -1;
    for (int h = max(top, 0); h < bottom; h++) {
        for (int w = max(left, 0); w < right; w++) {
            if (x[(plane * height + h) * width + w] > largest) {
                at = h * width + w;
                largest = x[plane * height * width + at];
            }
        }
    }
    y[(plane * pooled_height + py) * pooled_width + px] = largest;
    mask[(plane * pooled_height + py) * pooled_width + px] = at;
}

// ---- Image processing ----

// A blur that keeps edges: a neighbour's weight falls with its distance and with its difference.
KERNEL void bilateral(IN(float) image, OUT(float) result, int width, int height, int radius, float sigma_space,
                      float sigma_range) {
    int x = GIX;
    int y = GIY;
    if (x >= width || y >= height)
        return;
    float centre = image[y * width + x];
    float sum = 0.0f;
    float total = 0.0f;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            if (x + dx < 0 || x + dx >= width || y + dy < 0 || y + dy >= height)
                continue;
            float value = image[(y + dy) * width + x + dx];
            float weight = exp(-(float)(dx * dx + dy * dy) / (2.0f * sigma_space * sigma_space)
                               - (value - centre) * (value - centre) / (2.0f * sigma_range * sigma_range));
            sum += weight * value;
            total += weight;
        }
    }
    result[y * width + x] = sum / total;
}

// The median of each 3 by 3 window of a 16-bit image. The border is copied.
KERNEL void median(IN(ushort) image, OUT(ushort) result, int width, int height) {
    int x = GIX;
    int y = GIY;
    if (x >= width || y >= height)
        return;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
        result[y * width + x] = image[y * width + x];
        return;
    }
    ushort window[9];
    int count = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++)
            window[count++] = image[(y + dy) * width + x + dx];
    }
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            if (window[j] < window[i]) {
                ushort smaller = window[j];
                window[j] = window[i];
                window[i] = smaller;
            }
        }
    }
    result[y * width + x] = window[4];
}

// Bilinear scaling of interleaved RGB. Positions have 8 bits of fraction.
KERNEL void resize(IN(uchar) image, OUT(uchar) result, uint width, uint height, uint new_width, uint new_height) {
    uint x = GIX;
    uint y = GIY;
    if (x >= new_width || y >= new_height)
        return;
    uint sx = (x * ((width << 16) / new_width)) >> 8;
    uint sy = (y * ((height << 16) / new_height)) >> 8;
    uint left = sx >> 8;
    uint top = sy >> 8;
    uint right = min(left + 1, width - 1);
    uint bottom = min(top + 1, height - 1);
    uint fx = sx & 255;
    uint fy = sy & 255;
    for (uint c = 0; c < 3; c++) {
        uint upper = (uint)image[(top * width + left) * 3 + c] * (256 - fx)
                     + (uint)image[(top * width + right) * 3 + c] * fx;
        uint lower = (uint)image[(bottom * width + left) * 3 + c] * (256 - fx)
                     + (uint)image[(bottom * width + right) * 3 + c] * fx;
        result[(y * new_width + x) * 3 + c] = (uchar)((upper * (256 - fy) + lower * fy + 32768) >> 16);
    }
}

// ---- Signals and data ----

// The k nearest known points of each query, nearest first. k is at most 16.
KERNEL void knn(IN(float) queries, IN(float) known, OUT(int) neighbours, int count, int candidates, int dimensions,
                int k) {
    int q = GIX;
    if (q >= count)
        return;
    float best[16];
    int index[16];
    for (int i = 0; i < k; i++) {
        best[i] = INFINITY;
        index[i] = -1;
    }
    for (int p = 0; p < candidates; p++) {
        float distance = 0.0f;
        for (int d = 0; d < dimensions; d++) {
            float difference = queries[q * dimensions + d] - known[p * dimensions + d];
            distance += difference * difference;
        }
        if (distance >= best[k - 1])
            continue;
        int i;
        for (i = k - 1; i > 0; i--) {
            if (best[i - 1] <= distance)
                break;
            best[i] = best[i - 1];
            index[i] = index[i - 1];
        }
        best[i] = distance;
        index[i] = p;
    }
    for (int i = 0; i < k; i++)
        neighbours[q * k + i] = index[i];
}

typedef struct { double re; double im; } Complex;

// The discrete Fourier transform, from its definition.
KERNEL void dft(IN(Complex) samples, OUT(Complex) spectrum, int n) {
    int k = GIX;
    if (k >= n)
        return;
    double re = 0.0;
    double im = 0.0;
    for (int t = 0; t < n; t++) {
        double angle = -6.283185307179586 * (double)(k * t % n) / (double)n;
        double c = cos(angle);
        double s = sin(angle);
        re += samples[t].re * c - samples[t].im * s;
        im += samples[t].re * s + samples[t].im * c;
    }
    spectrum[k].re = re;
    spectrum[k].im = im;
}

// The CRC-32 of each packet. The packets lie in slots of one size.
KERNEL void crc32(IN(uchar) packets, IN(ushort) sizes, IN(uint) table, OUT(uint) checksums, uint count, uint slot) {
    uint i = GIX;
    if (i >= count)
        return;
    uint crc = 0xffffffffu;
    for (uint j = 0; j < (uint)sizes[i]; j++)
        crc = table[(crc ^ (uint)packets[i * slot + j]) & 0xffu] ^ (crc >> 8);
    checksums[i] = ~crc;
}

// ---- Simulation ----

// Maxwell's equations on a Yee grid: the magnetic field takes a step against the curl of the electric field.
KERNEL void fdtd(IN(float) ex, IN(float) ey, IN(float) ez, OUT(float) hx, OUT(float) hy, OUT(float) hz, int nx, int ny,
                 int nz, float rate) {
    int i = GIX;
    int j = GIY;
    int k = GIZ;
    if (i < nx - 1 && j < ny - 1 && k < nz - 1) {
        int at = i + nx * (j + ny * k);
        hx[at] -= rate * ((ez[at + nx] - ez[at]) - (ey[at + nx * ny] - ey[at]));
        hy[at] -= rate * ((ex[at + nx * ny] - ex[at]) - (ez[at + 1] - ez[at]));
        hz[at] -= rate * ((ey[at + 1] - ey[at]) - (ex[at + nx] - ex[at]));
    }
}

// ---- Graphs ----

typedef struct { int source; int weight; } Edge;

// One round of shortest paths from a source, in which each vertex relaxes the edges that lead to it.
KERNEL void bellman_ford(IN(int) offsets, IN(Edge) edges, IN(long) costs, OUT(long) next, OUT(int) parents,
                         int vertices, long unreached) {
    int v = GIX;
    if (v >= vertices)
        return;
    next[v] = costs[v];
    for (int e = offsets[v]; e < offsets[v + 1]; e++) {
        Edge edge = edges[e];
        if (costs[edge.source] != unreached && costs[edge.source] + (long)edge.weight < next[v]) {
            next[v] = costs[edge.source] + (long)edge.weight;
            parents[v] = edge.source;
        }
    }
}

// The triangles of which each vertex is the lowest. A vertex lists its higher neighbours in order.
KERNEL void triangles(IN(uint) offsets, IN(uint) neighbours, OUT(ulong) counts, uint vertices) {
    uint u = GIX;
    if (u >= vertices)
        return;
    ulong count = 0;
    for (uint e = offsets[u]; e < offsets[u + 1]; e++) {
        uint v = neighbours[e];
        uint i = e + 1;
        uint j = offsets[v];
        while (i < offsets[u + 1] && j < offsets[v + 1]) {
            if (neighbours[i] < neighbours[j]) {
                i++;
            } else if (neighbours[i] > neighbours[j]) {
                j++;
            } else {
                count++;
                i++;
                j++;
            }
        }
    }
    counts[u] = count;
}

// ---- Sorting ----

// Merges pairs of sorted runs. Each key finds its place by a binary search in the other run.
KERNEL void merge_pass(IN(uint) keys, OUT(uint) merged, int n, int run) {
    int i = GIX;
    if (i >= n)
        return;
    int start = i / (2 * run) * (2 * run);
    int middle = min(start + run, n);
    bool first = i < middle;
    int low = first ? middle : start;
    int high = first ? min(middle + run, n) : middle;
    uint key = keys[i];
    while (low < high) {
        int probe = low + (high - low) / 2;
        if (keys[probe] < key || (!first && keys[probe] == key))
            low = probe + 1;
        else
            high = probe;
    }
    merged[i + low - middle] = key;
}
