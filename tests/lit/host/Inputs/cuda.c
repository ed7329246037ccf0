/* Host code as nvcc leaves it: constants, data, and a wrapper that points to the device code. */
#include <stdio.h>

__attribute__((section(".nv_fatbin"))) static const char code[] = "device code";
__attribute__((section(".nvFatBinSegment"))) const char *volatile wrapper = code;

static int calls;

int main(void)
{
    printf("%s, call %d\n", wrapper, ++calls);
}
