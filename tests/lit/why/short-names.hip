// A kernel can be named by its descriptor, and as a C++ programmer would say it.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -nogpulib -nogpuinc --offload-arch=gfx900 --offload-device-only --no-gpu-bundle-output \
// RUN:     -O1 -c %s -o all.co
// RUN: picks() { wavecheck --format=json "--kernel=$1" all.co | jq -r '.units[].kernels[].name' | \
// RUN:     llvm-cxxfilt | LC_ALL=C sort | diff - <(shift; printf '%%s\n' "$@"); }

// RUN: picks ns::gemm 'void ns::gemm<double>(double*)' 'void ns::gemm<float>(float*)'
// RUN: picks gemm 'gemm(int)' 'void ns::gemm<double>(double*)' 'void ns::gemm<float>(float*)'
// RUN: picks ::gemm 'gemm(int)'
// RUN: picks 'gemm<float>' 'void ns::gemm<float>(float*)'
// RUN: picks 'ns::gemm<float>(float*)' 'void ns::gemm<float>(float*)'
// RUN: picks tile 'void ns::inner::tile<ns::Shape<ns::gemm_tag>>()'
// RUN: picks inner::tile 'void ns::inner::tile<ns::Shape<ns::gemm_tag>>()'
// RUN: picks tagged 'tagged[abi:v2]()'
// RUN: picks plain.kd plain && picks ::plain plain
// RUN: picks _ZN2ns4gemmIfEEvPT_.kd 'void ns::gemm<float>(float*)'
// RUN: wavecheck why ns::gemm all.co | grep -c "^kernel 'void ns::gemm<" | grep -x 2
// RUN: wavecheck why plain.kd all.co | grep "^kernel 'plain'"

// Part of a word, a scope alone or a template's argument names no kernel.
// RUN: for name in emm s::gemm ns ::tile gemm_tag Shape .kd :: ''; do \
// RUN:     %exits 2 why "$name" all.co | grep 'no kernel matches' || exit 1; done

#define KERNEL __attribute__((global)) void

namespace ns {
struct gemm_tag;
template <class T> struct Shape;
template <class T> KERNEL gemm(T *p) { *p = 1; }
template KERNEL gemm(float *);
template KERNEL gemm(double *);
namespace inner {
template <class T> KERNEL tile() {}
template KERNEL tile<Shape<gemm_tag>>();
}
}

KERNEL gemm(int) {}
KERNEL sgemm(int) {}
__attribute__((abi_tag("v2"))) KERNEL tagged() {}
extern "C" KERNEL plain() {}
