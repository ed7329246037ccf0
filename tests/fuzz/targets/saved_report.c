/* A saved JSON report, on either side of a diff. */
#include "tests/fuzz/harness.h"

#define SOUND "saved_report/before.json"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const lines[] = {
        "diff " INPUT " " SOUND,
        "diff --format=markdown " SOUND " " INPUT,
        "diff --format=json " SOUND " " INPUT,
    };
    harness_fixture(SOUND);
    harness_run((struct bytes){data, size}, lines[size % COUNT_OF(lines)]);
    return 0;
}
