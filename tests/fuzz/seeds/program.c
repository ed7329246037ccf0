/* What a compiler makes of frames, LDS, recursion, function pointers and constructors. */
#define KERNEL __attribute__((amdgpu_kernel)) void
#define CALLED __attribute__((noinline))

__attribute__((address_space(3), loader_uninitialized)) int tile[16];
int total;

CALLED int stage(int i)
{
    volatile int frame[8];
    frame[i & 7] = tile[i & 15];
    return frame[total & 7];
}

CALLED int descend(int i)
{
    return i > 0 ? descend(i - 1) * descend(i - 2) : stage(i);
}

int (*handlers[])(int) = {stage, descend};

__attribute__((constructor)) static void start(void)
{
    total = stage(1);
}

KERNEL direct(int *out)
{
    tile[*out] = 1;
    *out = stage(*out);
}

KERNEL indirect(int *out)
{
    volatile int *room = __builtin_alloca(*out);
    *out = handlers[room[total]](total);
}
