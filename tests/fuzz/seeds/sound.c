__attribute__((amdgpu_kernel)) void fill(int *out)
{
    *out = 1;
}
