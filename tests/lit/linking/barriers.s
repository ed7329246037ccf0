# DEFINE: %{build} = %assemble --defsym INFO=1 -mcpu=gfx1250 %s -o %t.o
# RUN: %{build} --defsym IDS=16
# RUN: %fires barriers-underallocated --link %t.o | grep 'up to id 16 but is allocated 0'
# RUN: %quiet barriers-underallocated,limit-exceeded --link --linker-finalizes %t.o
# RUN: %{build} --defsym IDS=17
# RUN: %fires limit-exceeded --link %t.o | grep 'takes 17 named barriers'

# Placed from id 1, in a descriptor that grants one block of 4.
# DEFINE: %{grant} = %damage %t.o %t.o 'symbol(sync.kd)+44:4|=0x4000'
# RUN: %{build} --defsym IDS=4 --defsym PLACED=1 && %{grant}
# RUN: %quiet barriers-underallocated --link %t.o
# RUN: %{build} --defsym IDS=5 --defsym PLACED=1 && %{grant}
# RUN: %fires barriers-underallocated --link %t.o

.include "lds.s"
kernel sync
uses __amdgpu_named_barrier.all
.ifdef PLACED
.weak __amdgpu_named_barrier.all
__amdgpu_named_barrier.all = 0x802010
.size __amdgpu_named_barrier.all, IDS * 16
.else
.amdgpu_lds __amdgpu_named_barrier.all, IDS * 16, 4
.endif
