#include "hip.h"

// The value of the work-item at the other end of the group.
__device__ int reversed(int value)
{
    __shared__ int exchange[256];
    unsigned lane = __builtin_amdgcn_workitem_id_x();
    exchange[lane] = value;
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    __builtin_amdgcn_s_barrier();
    return exchange[255 - lane];
}
