// Squares numbers with a bundle, from C. docs/c.md says how to build it.

#include <hat.h>
#include <stdio.h>

int main(int count, char **words) {
    if (count != 2)
        return fputs("usage: launch BUNDLE\n", stderr), 2;
    int32_t values[] = {1, 2, 3, 4};
    const HatArg args[] = {{values, sizeof values}};
    const uint64_t global[] = {4, 1, 1};

    HatBundle *bundle = NULL;
    HatKernel *kernel = NULL;
    bool has_failed = hat_bundle_open(words[1], &bundle) ||
                      hat_kernel_open(bundle, "squares", HAT_PLATFORM_CPU, 0, &kernel) ||
                      hat_launch(kernel, global, NULL, args, 1, NULL);
    if (has_failed)
        fprintf(stderr, "error: %s\n", hat_last_error());
    else
        printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
    hat_kernel_close(kernel);
    hat_bundle_close(bundle);
    return has_failed;
}
