// A sound kernel with a little of everything, for tests to damage: arguments of three kinds, hidden
// ones, a stack, LDS and a required size.
__attribute__((reqd_work_group_size(64, 2, 1)))
kernel void sample(global int *out, int step, local int *extra, global const int *in)
{
    local int shared[64];
    volatile int own[16];
    own[step] = *in;
    shared[step] = own[1];
    extra[1] = *(constant int *)__builtin_amdgcn_implicitarg_ptr();
    __builtin_amdgcn_s_barrier();
    __asm volatile("v_mov_b32 v20, 0" ::: "v20");
    *out = shared[*in] + extra[step];
}
