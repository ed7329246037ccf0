/* A kernel that calls a function from another file. */

void helper(float *pixels);

__attribute__((amdgpu_kernel)) void blur(float *pixels)
{
    helper(pixels);
}
