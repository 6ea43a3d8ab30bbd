// The kernels of wave_kernels.wsl, for CUDA only.
#define ALL 0xffffffffu

FN float warp_sum(float value) {
    for (int mask = 16; mask > 0; mask /= 2)
        value += __shfl_xor_sync(ALL, value, mask);
    return value;
}

KERNEL void wave_reduce(IN(float) x, OUT(float) sums) {
    SHARED float parts[8];
    float sum = warp_sum(x[GIX]);
    if (LIX % 32 == 0)
        parts[LIX / 32] = sum;
    BARRIER;
    if (LIX < 32) {
        sum = warp_sum(LIX < 8 ? parts[LIX] : 0);
        if (LIX == 0)
            sums[BIX] = sum;
    }
}

KERNEL void wave_scan(IN(int) x, OUT(int) y) {
    SHARED int totals[8];
    int sum = x[GIX];
    for (int distance = 1; distance < 32; distance *= 2) {
        int before = __shfl_up_sync(ALL, sum, distance);
        if (LIX % 32 >= distance)
            sum += before;
    }
    if (LIX % 32 == 31)
        totals[LIX / 32] = sum;
    BARRIER;
    for (int earlier = 0; earlier < LIX / 32; earlier++)
        sum += totals[earlier];
    y[GIX] = sum;
}

KERNEL void wave_softmax(IN(float) x, OUT(float) y, int columns) {
    int first = GIX / 32 * columns, lane = LIX % 32;
    float largest = -INFINITY, sum = 0;
    for (int j = lane; j < columns; j += 32)
        largest = fmaxf(largest, x[first + j]);
    for (int mask = 16; mask > 0; mask /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(ALL, largest, mask));
    for (int j = lane; j < columns; j += 32)
        sum += expf(x[first + j] - largest);
    float scale = 1 / warp_sum(sum);
    for (int j = lane; j < columns; j += 32)
        y[first + j] = expf(x[first + j] - largest) * scale;
}
