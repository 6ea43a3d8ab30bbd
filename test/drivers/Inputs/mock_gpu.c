// Stands in for libamdhip64.so and libcuda.so. Device memory is host memory, and a launch is only logged: one JSON
// object per line of standard error. With MOCK_FAULT set, it also fills in its fault record.
// MOCK_BEST is the size of the fastest block. One of the size MOCK_WRONG writes a 1 to the first buffer.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int allocate(void **address, size_t size) {
  *address = size > 1u << 28 ? NULL : aligned_alloc(256, (size + 255) / 256 * 256);
  return *address ? 0 : 2;
}

static unsigned threads;

static unsigned setting(const char *name) { return getenv(name) ? atoi(getenv(name)) : 0; }

static float milliseconds(void) {
  unsigned best = setting("MOCK_BEST");
  return !best ? 0.25f : threads > best ? (float)threads / best : (float)best / threads;
}

static int launch(const char *function, const unsigned sizes[6], void **params, void **extra, void *end) {
  if (params || extra[0] != (void *)1 || extra[2] != (void *)2 || extra[4] != end)
    return 1;
  const unsigned char *block = extra[1];
  fprintf(stderr, "{\"function\": \"%s\", \"grid\": [%u, %u, %u], \"block\": [%u, %u, %u], \"arguments\": \"", function,
          sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5]);
  for (size_t i = 0; i < *(size_t *)extra[3]; i++)
    fprintf(stderr, "%02x", block[i]);
  fprintf(stderr, "\"}\n");
  threads = sizes[3] * sizes[4] * sizes[5];
  if (threads == setting("MOCK_WRONG"))
    **(char **)(block + 104) = 1;
  if (getenv("MOCK_FAULT"))
    memcpy(*(void **)block, (uint64_t[]){1, 77, 4, 3, 2, 1}, 48);
  return 0;
}

#define API(name, parameters, body) int name parameters { body; return 0; }
#define LAUNCH(name, end)                                                                                       \
  int name(void *f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared, \
           void *stream, void **params, void **extra) {                                                         \
    return launch(f, (unsigned[]){gx, gy, gz, bx, by, bz}, params, extra, end);                                 \
  }

API(hipInit, (unsigned flags), )
API(hipGetDeviceCount, (int *count), *count = 1)
API(hipGetDeviceProperties, (char *p, int device), strcpy(p, "Mock"); strcpy(p + 396, "gfx942:sramecc+:xnack-"))
API(hipGetDevice, (int *device), *device = 0)
API(hipSetDevice, (int device), )
API(hipStreamCreateWithFlags, (void **stream, unsigned flags), )
API(hipStreamSynchronize, (void *stream), )
API(hipDeviceSynchronize, (void), )
API(hipMalloc, (void **address, size_t size), return allocate(address, size))
API(hipFree, (void *address), free(address))
API(hipMemset, (void *address, int byte, size_t size), memset(address, byte, size))
API(hipMemcpy, (void *to, const void *from, size_t size, int kind), memcpy(to, from, size))
API(hipModuleLoadData, (void **module, const void *image), return memcmp(image, "\177ELF", 4) ? 200 : 0)
API(hipModuleUnload, (void *module), )
API(hipModuleGetFunction, (void **function, void *module, const char *name), *function = strdup(name))
API(hipFuncGetAttribute, (int *value, int attribute, void *function), *value = 100 + attribute)
API(hipEventCreate, (void **event), )
API(hipEventRecord, (void *event, void *stream), )
API(hipEventElapsedTime, (float *ms, void *start, void *end), *ms = milliseconds())
LAUNCH(hipModuleLaunchKernel, (void *)3)

static _Thread_local void *current;

__attribute__((destructor)) static void check_that_the_context_is_restored(void) {
  if (current)
    abort();
}

// MOCK_STATUS is what starting the driver gives, and MOCK_MINOR the second part of the compute capability.
API(cuInit, (unsigned flags), return setting("MOCK_STATUS"))
API(cuGetErrorString, (int error, const char **text), *text = "mock error")
API(cuDeviceGet, (int *device, int ordinal), *device = 0)
API(cuDeviceGetName, (char *name, int size, int device), strcpy(name, "Mock"))
API(cuDeviceGetAttribute, (int *value, int attribute, int device),
    *value = attribute == 75 ? 12 : attribute == 76 ? setting("MOCK_MINOR") : 0)
API(cuDevicePrimaryCtxRetain, (void **context, int device), *context = &threads)
API(cuCtxGetCurrent, (void **context), *context = current)
API(cuCtxPushCurrent_v2, (void *context), current = context)
API(cuCtxPopCurrent_v2, (void **context), current = NULL)
API(cuCtxSynchronize, (void), )
API(cuStreamCreate, (void **stream, unsigned flags), )
API(cuStreamSynchronize, (void *stream), )
API(cuMemAlloc_v2, (void **address, size_t size), return current ? allocate(address, size) : 201)
API(cuMemFree_v2, (void *address), free(address))
API(cuMemsetD8_v2, (void *address, unsigned char byte, size_t size), memset(address, byte, size))
API(cuMemcpyHtoD_v2, (void *to, const void *from, size_t size), memcpy(to, from, size))
API(cuMemcpyDtoH_v2, (void *to, const void *from, size_t size), memcpy(to, from, size))
API(cuMemcpyDtoD_v2, (void *to, const void *from, size_t size), memcpy(to, from, size))
API(cuModuleLoadDataEx, (void **module, const char *image, unsigned count, int *options, void **values),
    return strstr(image, ".target sm_120") ? 0 : 218)
API(cuModuleUnload, (void *module), )
API(cuModuleGetFunction, (void **function, void *module, const char *name), *function = strdup(name))
API(cuFuncGetAttribute, (int *value, int attribute, void *function), *value = 100 + attribute)
API(cuEventCreate, (void **event, unsigned flags), )
API(cuEventRecord, (void *event, void *stream), )
API(cuEventElapsedTime, (float *ms, void *start, void *end), *ms = milliseconds())
LAUNCH(cuLaunchKernel, NULL)
