// OpenMP's entry table against the image, in the old layout and the new.
// REQUIRES: clang14, clang19
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{openmp} = -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa -nogpulib -O2 -nostdlib -w \
// DEFINE:     -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx90a %s
// DEFINE: %{library} = %{openmp} -fPIC -shared
// DEFINE: %{check} = FileCheck %s --implicit-check-not=host-kernel-missing

// RUN: %clang %{library} -o sound.so
// RUN: %quiet host-kernel-missing --print-amd-layout sound.so | FileCheck %s --check-prefix=SOUND
// SOUND: registered_kernels: 1
// SOUND-NEXT: registered_variables: 3

// RUN: %clang %{library} -DFAULTY -s -o 22.so
// RUN: %exits 1 22.so | %{check}
// RUN: %clang19 %{library} -DFAULTY -o 19.so
// RUN: %exits 1 19.so | %{check}
// RUN: %clang14 %{library} -DFAULTY -o 14.so
// RUN: %exits 1 14.so | %{check}
// CHECK: variable 'table' with 40 bytes, but it has 20 {{.*}} [host-kernel-missing]

// An executable at a fixed address has no relocations to find the image by.
// RUN: %clang %{openmp} -DFAULTY -no-pie -fno-pic -fuse-ld=lld -e run \
// RUN:     -Wl,--unresolved-symbols=ignore-all -o fixed
// RUN: %exits 1 fixed | %{check}

// Tables need no decoder, so any host will do.
// RUN: %clang %{library} -DFAULTY --target=aarch64-linux-gnu -ffreestanding -fuse-ld=lld -o arm.so
// RUN: %exits 1 arm.so | %{check}

// With no section headers, the records of the images lead to the tables.
// RUN: for file in 22.so 19.so 14.so fixed arm.so; do llvm-strip --strip-sections $file -o bare && \
// RUN:     %exits 1 bare | %{check} --implicit-check-not=not-analysed || exit 1; done
// RUN: llvm-strip --strip-sections sound.so -o bare
// RUN: %exits 0 --print-amd-layout bare | FileCheck %s --check-prefix=SOUND

// The compiler keeps the two sides' kernels in step, so here the host's name is changed afterwards.
// RUN: %damage sound.so renamed.so 'symbol(.offloading.entry_name.3)=0x78'
// RUN: %fires host-kernel-missing renamed.so | FileCheck %s --check-prefix=RENAMED
// RENAMED: registers kernel 'x_omp_offloading_{{.*}}_run_l

#pragma omp requires unified_address

#pragma omp declare target
#if defined(FAULTY) && defined(__AMDGCN__)
int table[5];
#else
int table[10];
#endif
int unused;
static int own;
#ifdef __AMDGCN__
int __kmpc_target_init(void *environment, void *launch) { return -1; }
void __kmpc_target_deinit(void) {}
#endif
#pragma omp end declare target

int linked[4];
#pragma omp declare target link(linked)

void run(int *p)
{
#pragma omp target map(p[0 : 1], linked)
    *p = table[1] + own + linked[0];
}
