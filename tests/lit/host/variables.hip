// Variables that the two sides treat differently in sound programs.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{compile} = %clang %hip -I %S/Inputs -std=c++17 -O2 -fPIC -c %s
// RUN: %{compile} -o sound.o
// RUN: %quiet host-kernel-missing sound.o

// An entry table lists the empty array as it would a kernel.
// RUN: %{compile} -DRDC -fgpu-rdc --offload-new-driver -o rdc.o
// RUN: %clang %hip -fgpu-rdc --offload-new-driver --hip-link -no-hip-rt -shared rdc.o -o rdc.so
// RUN: %quiet host-kernel-missing rdc.so

// The device drops a static table that only the host reads.
// RUN: %{compile} -DHOST_ONLY -o dropped.o
// RUN: %fires host-kernel-missing:warning dropped.o | FileCheck %s
// CHECK: warning: the host registers variable 'tables::host_only'

// The runtime cannot find what the device's linker made local.
// RUN: echo '{ local: unused; };' > script
// RUN: %{compile} -Xoffload-linker --version-script=script -o hidden.o
// RUN: %fires host-kernel-missing hidden.o | FileCheck %s --check-prefix=HIDDEN
// HIDDEN: error: the host registers variable 'unused', but the device code does not export it

#include "hip.h"

#ifndef RDC
static const __device__ int table[4] = {1, 2, 3, 5};
extern __device__ int elsewhere;
const void *address_elsewhere() { return &elsewhere; }
#else
static __device__ int table[4];
#endif
__device__ int unused;
__device__ int empty[0];
inline __device__ int inlined;
template <class T> __device__ T instance;

__host__ __device__ int look_up(int i) { return table[i] + inlined + instance<int>; }
__global__ void run(int *p) { *p = look_up(*p); }

#ifdef HOST_ONLY
namespace tables {
static const __device__ int host_only[4] = {1, 2, 3, 5};
}
const void *address() { return tables::host_only; }
#endif
