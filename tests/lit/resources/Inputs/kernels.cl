/* Kernels that are held back by different things. */
#define GROUP(size) __attribute__((reqd_work_group_size(size, 1, 1)))

#define VGPRS(n)                                          \
    kernel GROUP(64) void vgprs_##n(void)                 \
    {                                                     \
        __asm__ volatile("v_mov_b32 v" #n ", 0" ::: "v" #n); \
    }

#define SGPRS(n)                                          \
    kernel GROUP(256) void sgprs_##n(void)                \
    {                                                     \
        __asm__ volatile("s_mov_b32 s" #n ", 0" ::: "s" #n); \
    }

#define LDS(bytes, size)                                             \
    kernel GROUP(size) void lds_##bytes##_##size(global char *p, int i) \
    {                                                                \
        local volatile char shared[bytes];                           \
        shared[i] = *p;                                              \
    }

VGPRS(0) VGPRS(23) VGPRS(24) VGPRS(63) VGPRS(64) VGPRS(83) VGPRS(96) VGPRS(127) VGPRS(128)
VGPRS(200) VGPRS(255)
SGPRS(40) SGPRS(57) SGPRS(58) SGPRS(63) SGPRS(73) SGPRS(74) SGPRS(79) SGPRS(89) SGPRS(95)
LDS(1000, 64) LDS(4096, 64) LDS(9000, 128) LDS(16384, 256) LDS(30000, 256) LDS(32768, 1024)

kernel GROUP(448) void odd_group(void) {}

__attribute__((amdgpu_waves_per_eu(1, 3))) kernel GROUP(64) void capped(void) {}

__attribute__((amdgpu_num_vgpr(24))) kernel GROUP(64) void spills(global volatile float *p)
{
    float held[96];
#pragma unroll
    for (int i = 0; i < 96; i++)
        held[i] = p[i];
#pragma unroll
    for (int i = 0; i < 96; i++)
        p[i] = held[95 - i];
}
