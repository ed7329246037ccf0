// A kernel with an array in LDS, which calls a function that has another.
#include "hip.h"

__device__ int reversed(int value);

__global__ __attribute__((amdgpu_flat_work_group_size(256, 256))) void reverse(int *values)
{
    __shared__ int staged[256];
    unsigned lane = __builtin_amdgcn_workitem_id_x();
    staged[lane] = reversed(values[lane]);
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    __builtin_amdgcn_s_barrier();
    values[lane] = staged[lane ^ 1];
}

void launch_reverse(int *values)
{
    reverse<<<1, 256>>>(values);
}
