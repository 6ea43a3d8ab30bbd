// more_kernels.wsl for the peers. It follows peers.h.

FN int clamped(int value, int last) { return min(max(value, 0), last); }

KERNEL void stencil_2d(IN(float) from, OUT(float) to, int w, int h) {
  int x = GIX, y = GIY;
  if (x < 1 || x >= w - 1 || y < 1 || y >= h - 1) return;
  int i = y * w + x;
  to[i] = 0.2f * (from[i] + from[i - 1] + from[i + 1] + from[i - w] + from[i + w]);
}

KERNEL void convolution(IN(float) image, IN(float) weights, OUT(float) result, int w, int h) {
  int x = GIX, y = GIY;
  if (x >= w || y >= h) return;
  float sum = 0.f;
  for (int j = 0; j < 5; j++)
    for (int i = 0; i < 5; i++)
      sum += weights[j * 5 + i] * image[clamped(y + j - 2, h - 1) * w + clamped(x + i - 2, w - 1)];
  result[y * w + x] = sum;
}

KERNEL void stencil_3d(IN(float) from, OUT(float) to, int n) {
  int x = GIX, y = GIY, z = GIZ;
  if (x < 1 || x >= n - 1 || y < 1 || y >= n - 1 || z < 1 || z >= n - 1) return;
  int i = (z * n + y) * n + x;
  to[i] = 0.4f * from[i] +
          0.1f * (from[i - 1] + from[i + 1] + from[i - n] + from[i + n] + from[i - n * n] + from[i + n * n]);
}

KERNEL void nbody(IN(float4) bodies, OUT(float4) forces, int n) {
  int i = GIX;
  if (i >= n) return;
  float4 own = bodies[i], force = {0.f, 0.f, 0.f, 0.f};
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    float squared = dx * dx + dy * dy + dz * dz + 0.01f;
    float pull = other.w / (squared * sqrt(squared));
    force.x += dx * pull;
    force.y += dy * pull;
    force.z += dz * pull;
  }
  forces[i] = force;
}

KERNEL void transpose_naive(IN(float) from, OUT(float) to, int n) {
  int x = GIX, y = GIY;
  if (x < n && y < n) to[x * n + y] = from[y * n + x];
}

KERNEL void transpose_tiled(IN(float) from, OUT(float) to, int n) {
  SHARED float tile[16][17];
  int lx = LIX, ly = LIY;
  tile[ly][lx] = from[GIY * n + GIX];
  BARRIER;
  to[(BIX * 16 + ly) * n + BIY * 16 + lx] = tile[lx][ly];
}

KERNEL void scan(IN(int) values, OUT(int) sums) {
  SHARED int part[256];
  int l = LIX;
  part[l] = values[GIX];
  for (int offset = 1; offset < 256; offset <<= 1) {
    BARRIER;
    int before = l >= offset ? part[l - offset] : 0;
    BARRIER;
    part[l] += before;
  }
  sums[GIX] = part[l];
}

KERNEL void gather(IN(float) table, IN(uint) indices, OUT(float) result, int n) {
  int i = GIX;
  if (i < n) result[i] = table[indices[i]];
}

KERNEL void histogram(IN(uchar) values, OUT(uint) bins, int n) {
  int i = GIX;
  if (i < n) ATOMIC_ADD(&bins[values[i]], 1u);
}

KERNEL void softmax(IN(float) from, OUT(float) to, int rows, int columns) {
  int row = GIX;
  if (row >= rows) return;
  int start = row * columns;
  float largest = from[start], sum = 0.f;
  for (int k = 1; k < columns; k++) largest = fmax(largest, from[start + k]);
  for (int k = 0; k < columns; k++) sum += exp(from[start + k] - largest);
  for (int k = 0; k < columns; k++) to[start + k] = exp(from[start + k] - largest) / sum;
}

KERNEL void matvec(IN(float) matrix, IN(float) x, OUT(float) y, int rows, int columns) {
  int row = GIX;
  if (row >= rows) return;
  float sum = 0.f;
  for (int k = 0; k < columns; k++) sum += matrix[row * columns + k] * x[k];
  y[row] = sum;
}

KERNEL void matmul_transposed(IN(float) a, IN(float) b, OUT(float) c, int n) {
  int col = GIX, row = GIY;
  if (col >= n || row >= n) return;
  float sum = 0.f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[col * n + k];
  c[row * n + col] = sum;
}

typedef struct {
  float x, y, z;
} Point;

KERNEL void saxpy_structs(OUT(Point) positions, IN(Point) velocities, float dt, int n) {
  int i = GIX;
  if (i >= n) return;
  positions[i].x += dt * velocities[i].x;
  positions[i].y += dt * velocities[i].y;
  positions[i].z += dt * velocities[i].z;
}
