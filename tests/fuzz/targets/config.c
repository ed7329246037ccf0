/* A configuration file, read and then applied to a program with a cycle and an indirect call. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_fixture("check/program.o");
    harness_run((struct bytes){data, size}, "--link --config=" INPUT " check/program.o");
    return 0;
}
