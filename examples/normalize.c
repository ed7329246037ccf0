/* Holds TAPS samples of each pixel in registers. With too many, they spill. */
#ifndef TAPS
#define TAPS 16
#endif

static inline void gather(float *window, const float *in, unsigned pixel)
{
#pragma unroll
    for (int i = 0; i < TAPS; i++)
        window[i] = in[pixel + 1024 * i];
}

__attribute__((amdgpu_kernel)) void normalize(float *out, const float *in)
{
    unsigned pixel = __builtin_amdgcn_workitem_id_x();
    float window[TAPS];
    gather(window, in, pixel);

    float peak = 0;
#pragma unroll
    for (int i = 0; i < TAPS; i++)
        peak = __builtin_fmaxf(peak, window[i]);
#pragma unroll
    for (int i = 0; i < TAPS; i++)
        out[pixel + 1024 * i] = window[i] / peak;
}
