/* A kernel whose compiler cannot see what its callee needs. */

float median(const float *samples, int count);

__attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(1, 256))) void
smooth(float *out, const float *in, int window)
{
    unsigned i = __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x();
    out[i] = median(in + i, window);
}
