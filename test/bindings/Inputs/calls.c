// calls BUNDLE PLATFORM: prints what each call gives. Memory for HIP comes from its library, if that is linked.

#include <hat.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((weak)) int hipMalloc(void **, size_t), hipMemcpy(void *, const void *, size_t, int);

static void show(const char *what, HatStatus status) {
    printf("%s: %d %s\n", what, status, status ? hat_last_error() : "");
}

int main(int count, char **words) {
    uint32_t platform = atoi(words[count - 1]);
    HatBundle *bundle;
    HatKernel *kernel;
    show("missing file", hat_bundle_open("/no/such.hat", &bundle));
    show("garbage", hat_bundle_from_bytes("garbage", 7, &bundle));
    show("null path", hat_bundle_open(NULL, &bundle));
    show("open", hat_bundle_open(words[1], &bundle));
    show("unknown kernel", hat_kernel_open(bundle, "other", platform, 0, &kernel));
    show("unknown platform", hat_kernel_open(bundle, "add", 9, 0, &kernel));
    show("unknown device", hat_kernel_open(bundle, "add", platform, 9, &kernel));
    show("kernel", hat_kernel_open(bundle, "add", platform, 0, &kernel));
    hat_bundle_close(bundle);

    int32_t host[] = {1, 1, 1, 1, 1, 1}, *values = host;
    if (platform == HAT_PLATFORM_HIP && (hipMalloc((void **)&values, sizeof host) || hipMemcpy(values, host, sizeof host, 1)))
        return 1;
    uint32_t n = 5;
    const uint64_t one[] = {1, 1, 1};
    HatArg args[] = {{values + 1, 20}, {values, 20}, {&n, sizeof n}};
    show("overlap", hat_launch(kernel, one, NULL, args, 3, NULL) ?: hat_synchronize(kernel));
    if (platform == HAT_PLATFORM_HIP && hipMemcpy(host, values, sizeof host, 2))
        return 1;
    printf("%d %d %d %d %d %d\n", host[0], host[1], host[2], host[3], host[4], host[5]);

    n = 6;
    show("fault", hat_launch(kernel, one, one, args, 3, NULL) ?: hat_synchronize(kernel));
    const HatFault *fault = hat_last_fault();
    printf("%s at %s:%u\n", fault->kernel, fault->file, fault->line);

    show("too few", hat_launch(kernel, one, NULL, args, 2, NULL));
    printf("is a fault: %d\n", hat_last_fault() != NULL);
    args[2].size = 8;
    show("wide number", hat_launch(kernel, one, NULL, args, 3, NULL));
    args[2].size = 4, args[0].size = 19;
    show("part of an element", hat_launch(kernel, one, NULL, args, 3, NULL));
    args[0] = (HatArg){(char *)values + 1, 4};
    show("misaligned", hat_launch(kernel, one, NULL, args, 3, NULL));
    show("null kernel", hat_launch(NULL, one, NULL, args, 3, NULL));
    hat_kernel_close(kernel);
}
