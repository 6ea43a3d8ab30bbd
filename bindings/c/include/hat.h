/* Launches bundles of hat kernels. Generated from bindings/c by `make docs`; see docs/c.md. */

#ifndef HAT_H
#define HAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call has ended. After any but the first, `hat_last_error` says more.
typedef enum HatStatus {
  HAT_STATUS_OK = 0,
  // An argument or a size does not fit the kernel.
  HAT_STATUS_ARGUMENT = 1,
  // A work-item failed a check or an assertion.
  HAT_STATUS_FAULT = 2,
  // The bundle is unreadable, or lacks the code.
  HAT_STATUS_BUNDLE = 3,
  // The machine lacks the driver or the device.
  HAT_STATUS_UNAVAILABLE = 4,
  HAT_STATUS_OUT_OF_MEMORY = 5,
  // The device or its driver has failed.
  HAT_STATUS_DEVICE = 6,
} HatStatus;

// A family of processors.
typedef enum HatPlatform {
  HAT_PLATFORM_CPU = 0,
  HAT_PLATFORM_CUDA = 1,
  HAT_PLATFORM_HIP = 2,
} HatPlatform;

// Machine code for kernels, from `hat compile --emit bundle`.
typedef struct HatBundle HatBundle;

// A kernel on one device. Several threads may launch it at once.
typedef struct HatKernel HatKernel;

// What a launch gives for one parameter.
typedef struct HatArg {
  // For a number or a struct, its address on the host. For an array, its address on the kernel's device, or null.
  const void *data;
  // In bytes.
  size_t size;
} HatArg;

// Where a kernel has faulted. Its texts last as long as that of `hat_last_error`.
typedef struct HatFault {
  const char *kernel;
  // Empty if the kernel has no source locations.
  const char *file;
  uint32_t line;
  uint32_t column;
  // The global id.
  uint64_t work_item[3];
} HatFault;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Reads a bundle from a file. It is native code, so open only what you would trust as a library.
enum HatStatus hat_bundle_open(const char *path, struct HatBundle **out);

// Reads a bundle from memory, which may go afterwards.
enum HatStatus hat_bundle_from_bytes(const void *bytes, size_t size, struct HatBundle **out);

// Frees a bundle, or does nothing for null. Its kernels stay usable.
void hat_bundle_close(struct HatBundle *bundle);

// Loads a kernel for the device with this number on a `HatPlatform`. The CPU is its device 0.
enum HatStatus hat_kernel_open(const struct HatBundle *bundle,
                               const char *name,
                               uint32_t platform,
                               uint32_t device,
                               struct HatKernel **out);

// Frees a kernel, or does nothing for null. No graph may replay its launches afterwards.
void hat_kernel_close(struct HatKernel *kernel);

// Launches a kernel with one argument for each parameter. `global` is three sizes, and so is `local` unless it is null.
//
// On a CPU it returns when the launch has ended. On a GPU the launch joins `stream`, or the default one for null, and
// `hat_synchronize` or a later launch reports its fault.
enum HatStatus hat_launch(const struct HatKernel *kernel,
                          const uint64_t *global,
                          const uint64_t *local,
                          const struct HatArg *args,
                          size_t count,
                          void *stream);

// Waits for all work on the kernel's device, and reports the fault of any launch there.
enum HatStatus hat_synchronize(const struct HatKernel *kernel);

// The message of this thread's last error, or an empty text. It lasts until the thread's next error.
const char *hat_last_error(void);

// That error if it is a fault, and otherwise null.
const struct HatFault *hat_last_fault(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HAT_H */
