// One OpenMP program: clang 14 embeds a plain array, and later versions an offload binary.
// REQUIRES: clang14, clang19
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for version in 14 19 22; do \
// RUN:   PATH=$(dirname $(realpath $(which clang-$version))):$PATH clang-$version -fopenmp=libomp \
// RUN:     -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx90a \
// RUN:     -nogpulib -O0 -fPIC -shared -nostdlib %s -o $version.so && \
// RUN:   %units $version.so | FileCheck %s || exit 1; done
// CHECK: {{^}}linked gfx90a __omp_offloading_{{[0-9a-f_]+}}_main_l{{[0-9]+$}}
// CHECK-NOT: linked

// RUN: wavecheck --print-amd-bundles 14.so 19.so 22.so | FileCheck %s --check-prefix=FORMS
// FORMS: form: embedded code objects
// FORMS-COUNT-2: form: offload binaries
// RUN: %quiet gpu-not-covered --gpu=gfx90a 14.so 19.so 22.so
// RUN: not wavecheck --gpu=gfx942 --format=json 14.so 19.so 22.so | grep -c gpu-not-covered | grep -x 3

// Stand-ins for the device runtime, which is not installed.
#ifdef __AMDGCN__
#pragma omp declare target
#if __clang_major__ < 15
int __kmpc_target_init(void *place, char mode, _Bool state_machine, _Bool runtime)
{
    return -1;
}

void __kmpc_target_deinit(void *place, char mode, _Bool runtime)
{
}
#else
int __kmpc_target_init(void *kernel, void *launch)
{
    return -1;
}

void __kmpc_target_deinit(void)
{
}
#endif
#pragma omp end declare target
#endif

int main(void)
{
    int x = 0;
#pragma omp target map(tofrom : x)
    x = 1;
    return x;
}
