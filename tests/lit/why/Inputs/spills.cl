#define HOLD(type, count, p)                           \
    type held[count];                                  \
    _Pragma("unroll") for (int i = 0; i < count; i++) \
        held[i] = p[i]

/* The array is filled by stores that look just like spills. */
__attribute__((amdgpu_num_vgpr(32))) kernel void vectors(global volatile float *p, int n)
{
    float table[70];
#pragma unroll
    for (int i = 0; i < 70; i++)
        table[i] = p[100 + i];
    HOLD(float, 80, p);
#pragma unroll
    for (int i = 0; i < 80; i++)
        p[i] = held[79 - i];
    p[0] = table[n];
}

kernel void scalars(global int *p)
{
    int held[120];
#pragma unroll
    for (int i = 0; i < 120; i++)
        __asm__ volatile("s_mov_b32 %0, 1" : "=s"(held[i]));
#pragma unroll
    for (int i = 0; i < 120; i++)
        __asm__ volatile("s_cmp_eq_u32 %0, 0" : : "s"(held[i]) : "scc");
}
