/* Checks that each named file is clean, and that no shorter beginning of it is. */
#include "tests/fuzz/harness.h"

static bool is_clean(struct bytes bytes)
{
    return harness_run(bytes, "--fail-on=warning " INPUT) == EXIT_CLEAN;
}

static bool notices_every_cut(const char *path)
{
    struct bytes whole = harness_fixture(path);
    if (!is_clean(whole)) {
        fprintf(stderr, "%s: is not clean when whole\n", path);
        return false;
    }
    size_t missed = 0;
    for (size_t size = 0; size < whole.size; size++)
        if (is_clean(bytes_slice(whole, 0, size)) && missed++ < 10)
            fprintf(stderr, "%s: passes when cut to %zu bytes\n", path, size);
    fprintf(stderr, "%s: %zu of %zu cuts noticed\n", path, whole.size - missed, whole.size);
    return missed == 0;
}

int main(int argc, char **argv)
{
    bool has_passed = argc > 1;
    for (int i = 1; i < argc; i++)
        has_passed &= notices_every_cut(argv[i]);
    return !has_passed;
}
