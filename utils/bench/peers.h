// Lets one source serve as CUDA C++ and as OpenCL C. It comes before each set's kernels.
// As in the public suites, pointers may alias; -DNO_ALIAS (--restrict) promises that they do not.
#ifdef NO_ALIAS
#define RESTRICT __restrict__
#else
#define RESTRICT
#endif
#define IN(T) DEV const T *RESTRICT
#define OUT(T) DEV T *RESTRICT

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KERNEL __kernel
#define DEV __global
#define SHARED __local
#define FN static inline
#define GIX ((int)get_global_id(0))
#define GIY ((int)get_global_id(1))
#define GIZ ((int)get_global_id(2))
#define GSX ((int)get_global_size(0))
#define LIX ((int)get_local_id(0))
#define LIY ((int)get_local_id(1))
#define BIX ((int)get_group_id(0))
#define BIY ((int)get_group_id(1))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#define COUNT_BITS popcount
typedef ushort bfloat;
FN float widen(bfloat h) { return as_float((uint)h << 16); }
FN bfloat narrow(float f) {
    uint u = as_uint(f);
    return f != f ? (bfloat)((u >> 16) | 0x40) : (bfloat)((u + 0x7fff + ((u >> 16) & 1)) >> 16);
}
FN bfloat badd(bfloat a, bfloat b) { return narrow(widen(a) + widen(b)); }
FN bfloat bmul(bfloat a, bfloat b) { return narrow(widen(a) * widen(b)); }
FN void atomicAdd(DEV float *p, float value) {
    volatile DEV uint *bits = (volatile DEV uint *)p;
    uint old;
    do
        old = *bits;
    while (atomic_cmpxchg(bits, old, as_uint(as_float(old) + value)) != old);
}
#else
#include <cuda_bf16.h>
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif
#define KERNEL extern "C" __global__
#define DEV
#define SHARED __shared__
#define FN __device__ inline
#define GIX ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define GIY ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define GIZ ((int)(blockIdx.z * blockDim.z + threadIdx.z))
#define GSX ((int)(gridDim.x * blockDim.x))
#define LIX ((int)threadIdx.x)
#define LIY ((int)threadIdx.y)
#define BIX ((int)blockIdx.x)
#define BIY ((int)blockIdx.y)
#define BARRIER __syncthreads()
#define ATOMIC_ADD atomicAdd
#define COUNT_BITS __popcll
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef __nv_bfloat16 bfloat;
FN float widen(bfloat h) { return __bfloat162float(h); }
FN bfloat badd(bfloat a, bfloat b) { return __hadd_rn(a, b); }
FN bfloat bmul(bfloat a, bfloat b) { return __hmul_rn(a, b); }
#endif
