# DEFINE: %{build} = %assemble --defsym INFO=1 -mcpu=gfx1250 %s -o %t.o
# RUN: %{build} --defsym IDS=16
# RUN: %fires barriers-underallocated --link %t.o | grep 'up to id 16 but is allocated 0'
# RUN: %quiet barriers-underallocated,limit-exceeded --link --linker-finalizes %t.o
# RUN: %{build} --defsym IDS=17
# RUN: %fires limit-exceeded --link %t.o | grep 'takes 17 named barriers'

# Placed from id 1, in a descriptor that grants one block of 4.
# RUN: %{build} && %damage %t.o %t.o 'symbol(sync.kd)+44:4|=0x4000'
# DEFINE: %{place} = %assemble -mcpu=gfx1250 %s -o %t.placed.o
# RUN: %{place} --defsym PLACED=4 && %quiet barriers-underallocated %t.o %t.placed.o
# RUN: %{place} --defsym PLACED=5 && %fires barriers-underallocated %t.o %t.placed.o

.include "lds.s"
.ifdef PLACED
placed __amdgpu_named_barrier.all, 0x802010, PLACED * 16
.else
kernel sync
uses __amdgpu_named_barrier.all
.endif
.ifdef IDS
variable __amdgpu_named_barrier.all, IDS * 16, 4
.endif
