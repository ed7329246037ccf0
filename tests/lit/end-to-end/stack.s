# The heaviest chain is draw, blur, tap: 16 + 992 + 64 = 1072 bytes.
# DEFINE: %{build} = %assemble --defsym INFO=1 %s -o %t.o
# RUN: %{build} --defsym STACK=1072 --defsym DYNAMIC=0
# RUN: %quiet stack-underallocated,stack-unbounded,stack-unknown --link %t.o
# RUN: %{build} --defsym STACK=1068 --defsym DYNAMIC=0
# RUN: %fires stack-underallocated --link %t.o | FileCheck %s
# CHECK:      needs 1072 bytes of stack but is allocated 1068
# CHECK-NEXT:    draw {{.*}} 16 bytes
# CHECK-NEXT: └─ blur {{.*}} 992 bytes
# CHECK-NEXT: └─ tap  {{.*}} 64 bytes

# With a dynamic stack, HIP gives the larger of the fixed size and its limit.
# RUN: %{build} --defsym STACK=1072 --defsym DYNAMIC=1
# RUN: %quiet stack-exceeds-limit --link %t.o
# RUN: %{build} --defsym STACK=16 --defsym DYNAMIC=1
# RUN: %fires stack-exceeds-limit:warning --link %t.o | FileCheck %s --check-prefix=LIMIT
# LIMIT: needs 1072 bytes of stack but the runtime gives it 1024
# LIMIT: fix: raise hipLimitStackSize to 1072
# RUN: %exits 1 --link --fail-on=warning %t.o
# RUN: %fires stack-exceeds-limit --link --stack-limit=1071 %t.o
# RUN: %quiet stack-exceeds-limit --link --stack-limit=1072 %t.o

# OpenMP gives its limit alone, whatever the fixed size.
# RUN: %{build} --defsym STACK=1072 --defsym DYNAMIC=1 --defsym OPENMP=1
# RUN: %quiet stack-exceeds-limit --link %t.o
# RUN: %fires stack-exceeds-limit --link --stack-limit=1024 %t.o | grep LIBOMPTARGET_STACK_SIZE

.include "macros.s"
function tap, frame=64
function blur, frame=992, calls=tap
function sharpen, frame=1008
kernel draw, frame=16, stack=STACK, dynamic=DYNAMIC, calls="sharpen, blur"
.ifdef OPENMP
kernel __omp_offloading_1_main_l2, frame=16, stack=STACK, dynamic=1, calls=blur
.endif
