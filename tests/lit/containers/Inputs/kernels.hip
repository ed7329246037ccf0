typedef struct {
    unsigned x, y, z;
} dim3;
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

extern "C" __attribute__((global)) void fill(int *out)
{
    *out = 1;
}

extern "C" __attribute__((global)) void twice(int *out)
{
    *out *= 2;
}
