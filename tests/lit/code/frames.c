// Frames and calls of compiled code, against clang 23's records and, for older compilers, against
// .stack_sizes.
// REQUIRES: clang23, clang19
// RUN: %python %root/tests/code/agreement.py --wavecheck wavecheck --cpus gfx700,gfx90a,gfx1030,gfx1201,gfx1250 %s

// RUN: %cc19 -mcpu=gfx906 -O2 -c %s -o %t.o && %S/Inputs/functions %t.o | FileCheck %s
// RUN: %cc -mcpu=gfx1030 -O2 -c %s -o %t.o && %S/Inputs/functions %t.o | FileCheck %s
// RUN: %cc -mcpu=gfx1030 -mwavefrontsize64 -O2 -c %s -o %t.o && %S/Inputs/functions %t.o | FileCheck %s
// RUN: %cc -mcpu=gfx942 -O2 -c %s -o %t.o && %S/Inputs/functions %t.o | FileCheck %s

// DEFINE: %{frames} = --print-amd-callgraph --format=json %t.o | jq '[.units[].functions[] | select(.name | test("^(aligned|passes|launch)")) | .frame]'
// RUN: %cc19 -mcpu=gfx1030 -O2 -fstack-size-section -c %s -o %t.o
// RUN: wavecheck --evidence=code %{frames} > %t.code && wavecheck %{frames} | diff - %t.code
// RUN: not grep null %t.code

// Unoptimized leaves move s32 without naming EXEC, so the kernel's wave size must scale them.
// DEFINE: %{all} = --print-amd-callgraph --format=json %t.o | jq '[.units[].functions[] | select(.name | test("alloc") | not) | .frame]'
// RUN: %cc -mcpu=gfx1030 -mwavefrontsize64 -O0 -fstack-size-section -c %s -o %t.o
// RUN: wavecheck --evidence=code %{all} > %t.code && wavecheck %{all} | diff - %t.code

#define FUNCTION __attribute__((noinline))
#define KERNEL __attribute__((amdgpu_kernel))
typedef __attribute__((address_space(5))) int private_int;
typedef int wide __attribute__((ext_vector_type(32)));
struct big {
    int a[40];
};
void sink(int *);
__attribute__((visibility("default"))) int preemptible(int);

// CHECK: leaf: {{.*}} frame=null {{.*}}stack.
FUNCTION int leaf(int i)
{
    volatile int a[10];
    a[i] = 1;
    return a[9];
}

// CHECK: escapes: {{.*}} frame=null {{.*}}stack.
FUNCTION int escapes(int *volatile *p)
{
    int a[100];
    *p = a;
    return **p;
}

// CHECK: stack_arguments: {{.*}} frame=null {{.*}}stack.
FUNCTION int stack_arguments(wide a, int b, int c) { return a[31] + b + c; }

// CHECK: follows_pointer: {{.*}} frame=0 {{.*}} uses=.
FUNCTION int follows_pointer(private_int *p) { return *p; }

// CHECK: by_value: {{.*}} frame=0 {{.*}} uses=.
FUNCTION int by_value(struct big b) { return b.a[0] + b.a[39]; }

// CHECK: passes: {{.*}} frame={{[1-9]}}{{.*}} calls=by_value,stack_arguments
FUNCTION int passes(struct big *b, wide *w) { return by_value(*b) + stack_arguments(*w, 1, 2); }

// CHECK: aligned: {{.*}} frame={{[1-9]}}{{.*}} calls=sink {{.*}} uses=stack.
FUNCTION int aligned(int i)
{
    int a[4] __attribute__((aligned(256)));
    sink(a);
    return a[i];
}

// CHECK: tail: {{.*}} frame=0 calls=preemptible indirect=0
FUNCTION int tail(int i) { return preemptible(i); }

// CHECK: indirect: {{.*}} calls= indirect=1
FUNCTION int indirect(int (*f)(int)) { return f(1) + 1; }

// CHECK: launch: {{.*}} frame={{[1-9]}}{{.*}} calls=indirect,sink
KERNEL void launch(int *p)
{
    int a[12];
    sink(a);
    *p = a[*p] + indirect(leaf);
}

#if __clang_major__ >= 22
FUNCTION int allocates(int i)
{
    int *a = (int *)__builtin_alloca(i);
    sink(a);
    return a[i];
}

KERNEL void allocates_alone(int *p)
{
    int *a = (int *)__builtin_alloca(p[0]);
    a[p[1]] = 1;
    *p = a[p[2]];
}
#endif
