// A kernel and a variable for the host to register, with as much of HIP's header as that takes.
struct dim3 {
    unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct stream *);

__attribute__((device)) int offset;
template <int n> __attribute__((global)) void fill(int *out) { *out = n + offset; }
void *kernel = (void *)fill<1>;
