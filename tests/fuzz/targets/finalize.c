/* Patching an object or an archive, and writing the copy. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_run((struct bytes){data, size},
                "finalize --whole-archive --source-lines=none -o finalized " INPUT);
    return 0;
}
