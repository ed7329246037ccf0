#include "inner.h"

__attribute__((noinline)) static float step(float *p, int n)
{
    return fold(p, n) / fold(p + 9, n);
}

__attribute__((amdgpu_kernel)) void NAME(float *p, int n)
{
    p[0] = fold(p, n) + step(p + 1, n);
    p[1] = square(p[2]);
}
