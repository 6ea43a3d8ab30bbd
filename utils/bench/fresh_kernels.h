// fresh_kernels.wsl for the peers, statement for statement. It follows peers.h.

// ---- Linear algebra, after PolyBench ----

// y = alpha * a * x + beta * b * x
KERNEL void gesummv(IN(double) a, IN(double) b, IN(double) x, OUT(double) y, OUT(double) tmp, double alpha,
                    double beta, int n) {
    int i = GIX;
    if (i < n) {
        for (int j = 0; j < n; j++) {
            tmp[i] += a[i * n + j] * x[j];
            y[i] += b[i * n + j] * x[j];
        }
        y[i] = alpha * tmp[i] + beta * y[i];
    }
}

// A change of basis along the last axis of a tensor.
KERNEL void doitgen(IN(double) a, IN(double) c4, OUT(double) sum, int nr, int nq, int np) {
    int p = GIX;
    int q = GIY;
    int r = GIZ;
    if (p < np && q < nq && r < nr) {
        sum[r * (nq * np) + q * np + p] = 0.0;
        for (int s = 0; s < np; s++)
            sum[r * (nq * np) + q * np + p] = sum[r * (nq * np) + q * np + p]
                                              + a[r * (nq * np) + q * np + s] * c4[s * np + p];
    }
}

// ---- After Rodinia and Parboil ----

// The nearest centre of each point. The points are stored feature by feature.
KERNEL void kmeans(IN(float) features, IN(float) centres, OUT(int) membership, int points, int clusters,
                   int dimensions) {
    int point = GIX;
    if (point < points) {
        int index = 0;
        float nearest = 3.0e38f;
        for (int i = 0; i < clusters; i++) {
            float distance = 0.0f;
            for (int l = 0; l < dimensions; l++) {
                float difference = features[l * points + point] - centres[i * dimensions + l];
                distance += difference * difference;
            }
            if (distance < nearest) {
                nearest = distance;
                index = i;
            }
        }
        membership[point] = index;
    }
}

// The cheapest path down several rows of a wall. A group's valid part shrinks by one column a row on each side.
KERNEL void pathfinder(IN(int) wall, IN(int) source, OUT(int) results, int columns, int rows) {
    SHARED int previous[256];
    SHARED int current[256];
    int tx = LIX;
    int first = (256 - 2 * rows) * BIX - rows;
    int x = first + tx;
    int low = first < 0 ? -first : 0;
    int high = first + 255 > columns - 1 ? columns - 1 - first : 255;
    int west = max(tx - 1, low);
    int east = min(tx + 1, high);
    bool valid = tx >= low && tx <= high;
    if (valid)
        previous[tx] = source[x];
    BARRIER;
    bool computed = false;
    for (int i = 0; i < rows; i++) {
        computed = false;
        if (tx >= i + 1 && tx <= 254 - i && valid) {
            computed = true;
            int shortest = min(min(previous[west], previous[tx]), previous[east]);
            current[tx] = shortest + wall[columns * i + x];
        }
        BARRIER;
        if (computed)
            previous[tx] = current[tx];
        BARRIER;
    }
    if (computed)
        results[x] = current[tx];
}

// Motion estimation: the sum of absolute differences of each 8 by 8 block, at each offset within the range.
KERNEL void sad(IN(uchar) frame, IN(uchar) reference, OUT(ushort) sums, int width, int height, int range) {
    int position = GIX;
    int block = GIY;
    int side = 2 * range + 1;
    int across = width / 8;
    if (position >= side * side || block >= across * (height / 8))
        return;
    int left = block % across * 8;
    int top = block / across * 8;
    int dx = position % side - range;
    int dy = position / side - range;
    int sum = 0;
    for (int y = 0; y < 8; y++) {
        for (int x = 0; x < 8; x++) {
            int rx = min(max(left + x + dx, 0), width - 1);
            int ry = min(max(top + y + dy, 0), height - 1);
            sum += (int)(abs((int)frame[(top + y) * width + left + x] - (int)reference[ry * width + rx]));
        }
    }
    sums[block * side * side + position] = (ushort)sum;
}

// ---- Machine learning, after llm.c ----

// Weighs the values in qkv [batch, token, 3, head, size] by causal attention [batch, head, query, key].
KERNEL void attention_values(IN(float) weights, IN(float) qkv, OUT(float) result, int batches, int tokens,
                             int channels, int heads) {
    int id = GIX;
    int size = channels / heads;
    if (id < batches * tokens * heads) {
        int h = id % heads;
        int t = (id / heads) % tokens;
        int b = id / (heads * tokens);
        int to = b * tokens * channels + t * channels + h * size;
        int row = b * heads * tokens * tokens + h * tokens * tokens + t * tokens;
        for (int i = 0; i < size; i++)
            result[to + i] = 0.0f;
        for (int t2 = 0; t2 <= t; t2++) {
            int value = b * tokens * 3 * channels + t2 * 3 * channels + h * size + 2 * channels;
            float weight = weights[row + t2];
            for (int i = 0; i < size; i++)
                result[to + i] += weight * qkv[value + i];
        }
    }
}

// ---- Image processing ----

// The brightest value in a square window, for each channel of interleaved RGB.
KERNEL void dilate(IN(uchar) image, OUT(uchar) result, int width, int height, int radius) {
    int x = GIX;
    int y = GIY;
    if (x >= width || y >= height)
        return;
    for (int c = 0; c < 3; c++) {
        uchar brightest = 0;
        for (int v = max(y - radius, 0); v <= min(y + radius, height - 1); v++) {
            for (int u = max(x - radius, 0); u <= min(x + radius, width - 1); u++) {
                uchar value = image[(v * width + u) * 3 + c];
                if (value > brightest)
                    brightest = value;
            }
        }
        result[(y * width + x) * 3 + c] = brightest;
    }
}

// The first pass of an integral image: running sums of the pixels of each row, and of their squares.
KERNEL void integral_rows(IN(uchar) image, OUT(uint) sums, OUT(ulong) squares, uint width, uint height, uint pitch) {
    uint y = GIX;
    if (y >= height)
        return;
    uint sum = 0;
    ulong square = 0;
    for (uint x = 0; x < width; x++) {
        uint pixel = (uint)image[y * pitch + x];
        sum += pixel;
        square += (ulong)(pixel * pixel);
        sums[y * width + x] = sum;
        squares[y * width + x] = square;
    }
}

// Matches 256-bit feature descriptors. It keeps the second smallest distance too, for the ratio test.
KERNEL void hamming(IN(ulong) queries, IN(ulong) known, OUT(int) matches, OUT(uint) distances, int count,
                    int candidates) {
    int q = GIX;
    if (q >= count)
        return;
    uint best = 257;
    uint second = 257;
    int index = -1;
    for (int k = 0; k < candidates; k++) {
        uint distance = 0;
        for (int w = 0; w < 4; w++)
            distance += (uint)(COUNT_BITS(queries[q * 4 + w] ^ known[k * 4 + w]));
        if (distance < best) {
            second = best;
            best = distance;
            index = k;
        } else if (distance < second) {
            second = distance;
        }
    }
    matches[q] = index;
    distances[2 * q] = best;
    distances[2 * q + 1] = second;
}

// ---- Simulation ----

// A step of lattice Boltzmann flow on a torus, with nine speeds in each cell. Obstacles reflect them.
KERNEL void lbm(IN(float) cells, OUT(float) next, IN(uchar) obstacles, IN(int) ex, IN(int) ey, IN(float) weights,
                IN(int) opposite, int nx, int ny, float omega) {
    int x = GIX;
    int y = GIY;
    if (x >= nx || y >= ny)
        return;
    float f[9];
    float density = 0.0f;
    float ux = 0.0f;
    float uy = 0.0f;
    for (int k = 0; k < 9; k++) {
        int sx = (x - ex[k] + nx) % nx;
        int sy = (y - ey[k] + ny) % ny;
        f[k] = cells[(sy * nx + sx) * 9 + k];
        density += f[k];
        ux += f[k] * (float)ex[k];
        uy += f[k] * (float)ey[k];
    }
    int cell = y * nx + x;
    if (obstacles[cell] != 0) {
        for (int k = 0; k < 9; k++)
            next[cell * 9 + opposite[k]] = f[k];
        return;
    }
    ux /= density;
    uy /= density;
    for (int k = 0; k < 9; k++) {
        float along = 3.0f * ((float)ex[k] * ux + (float)ey[k] * uy);
        float balance = weights[k] * density * (1.0f + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
        next[cell * 9 + k] = f[k] + omega * (balance - f[k]);
    }
}

typedef struct { double x; double y; double z; } Vector;

// Molecular dynamics: the force on each atom from those in its neighbour list that are within the cutoff.
KERNEL void lennard_jones(IN(Vector) positions, IN(int) neighbours, OUT(Vector) forces, int atoms, int listed,
                          double cutoff2, double lj1, double lj2) {
    int i = GIX;
    if (i >= atoms)
        return;
    Vector own = positions[i];
    double fx = 0.0;
    double fy = 0.0;
    double fz = 0.0;
    for (int j = 0; j < listed; j++) {
        Vector other = positions[neighbours[j * atoms + i]];
        double dx = own.x - other.x;
        double dy = own.y - other.y;
        double dz = own.z - other.z;
        double r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cutoff2) {
            double inverse2 = 1.0 / r2;
            double inverse6 = inverse2 * inverse2 * inverse2;
            double force = inverse2 * inverse6 * (lj1 * inverse6 - lj2);
            fx += dx * force;
            fy += dy * force;
            fz += dz * force;
        }
    }
    forces[i].x = fx;
    forces[i].y = fy;
    forces[i].z = fz;
}

// ---- Graphs ----

// Shortest paths between all pairs by repeated squaring: one step, which doubles the edges that a path may have.
KERNEL void min_plus(IN(int) lengths, OUT(int) next, int n) {
    int j = GIX;
    int i = GIY;
    if (i >= n || j >= n)
        return;
    int shortest = lengths[i * n + j];
    for (int k = 0; k < n; k++) {
        int through = lengths[i * n + k] + lengths[k * n + j];
        if (through < shortest)
            shortest = through;
    }
    next[i * n + j] = shortest;
}

// One iteration, in which each vertex pulls from those that link to it.
KERNEL void pagerank(IN(long) offsets, IN(uint) sources, IN(uint) degrees, IN(double) ranks, OUT(double) next,
                     uint vertices, double damping) {
    uint v = GIX;
    if (v >= vertices)
        return;
    double incoming = 0.0;
    for (long e = offsets[v]; e < offsets[v + 1]; e++) {
        uint u = sources[e];
        incoming += ranks[u] / (double)degrees[u];
    }
    next[v] = (1.0 - damping) / (double)vertices + damping * incoming;
}

// ---- Sorting ----

// Each group sorts 512 keys with a bitonic network.
KERNEL void bitonic(OUT(uint) keys, uint n) {
    SHARED uint part[512];
    uint t = LIX;
    uint base = BIX * 512;
    for (uint i = t; i < 512; i += 256)
        part[i] = base + i < n ? keys[base + i] : 0xffffffffu;
    for (uint size = 2; size <= 512; size <<= 1) {
        bool ascending = (t & (size / 2)) == 0;
        for (uint stride = size / 2; stride > 0; stride >>= 1) {
            BARRIER;
            uint at = 2 * t - (t & (stride - 1));
            uint a = part[at];
            uint b = part[at + stride];
            if ((a > b) == ascending) {
                part[at] = b;
                part[at + stride] = a;
            }
        }
    }
    BARRIER;
    for (uint i = t; i < 512; i += 256) {
        if (base + i < n)
            keys[base + i] = part[i];
    }
}

// A stable sort, in which each key counts those that come before it.
KERNEL void rank_sort(IN(long) keys, OUT(long) sorted, OUT(int) order, int n) {
    int i = GIX;
    if (i >= n)
        return;
    long key = keys[i];
    int rank = 0;
    for (int j = 0; j < n; j++) {
        if (keys[j] < key || (keys[j] == key && j < i))
            rank++;
    }
    sorted[rank] = key;
    order[rank] = i;
}
