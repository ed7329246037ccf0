/* The whole check, from any kind of file to any format. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_check((struct bytes){data, size});
    return 0;
}
