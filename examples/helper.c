/* Stands for a register-hungry routine: it uses v99, so it needs 100 VGPRs. */

void helper(float *pixels);

void helper(float *pixels)
{
    __asm__ volatile("v_mov_b32 v99, %1\n\t"
                     "v_add_f32 %0, v99, v99"
                     : "=v"(pixels[0])
                     : "v"(pixels[1])
                     : "v99");
}
