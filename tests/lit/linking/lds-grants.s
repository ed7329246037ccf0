# DEFINE: %{build} = %assemble --defsym INFO=1 %s -o %t.o

# A symbol that is still to be placed is covered by no descriptor, unless a linker will see to it.
# RUN: %{build} --defsym SIZE=256
# RUN: %fires lds-underallocated --link %t.o | FileCheck %s
# CHECK: error: kernel 'draw' needs 256 bytes of LDS but is allocated 0
# CHECK: └─ blur {{.*}} 256 bytes of LDS
# CHECK: fix: link through ld.wavecheck
# RUN: %quiet lds-underallocated --link --linker-finalizes %t.o
# RUN: %quiet lds-underallocated %t.o

# Once it is placed, at 64, the grant must reach its end. Its neighbour must end before it.
# RUN: %{build} --defsym GRANT=320 --defsym BELOW=64
# RUN: %quiet lds-underallocated,lds-overlap --link %t.o
# RUN: %{build} --defsym GRANT=319 --defsym BELOW=64
# RUN: %fires lds-underallocated --link %t.o
# RUN: %{build} --defsym GRANT=320 --defsym BELOW=65
# RUN: %fires lds-overlap --link %t.o | grep "'tile' is fixed at 0x40, below the end of 'first'"

# ld.lld -r takes each alignment for an address.
# RUN: %{build} --defsym SIZE=256 --defsym SECOND=1
# RUN: ld.lld -r %t.o -o %t.r.o
# RUN: %fires lds-overlap %t.r.o

# RUN: %{build} --defsym SIZE=65536
# RUN: %quiet limit-exceeded --link --linker-finalizes %t.o
# RUN: %{build} --defsym SIZE=65537
# RUN: %fires limit-exceeded --link %t.o | grep 'must be allocated 65537 bytes of LDS'

.include "lds.s"
.macro place name, offset, size
    .weak \name
    .type \name, @object
    \name = \offset
    .size \name, \size
.endm

.ifdef SIZE
GRANT = 0
.amdgpu_lds tile, SIZE, 16
.endif
function blur
uses tile
kernel draw, lds=GRANT, calls=blur
.ifdef SECOND
.amdgpu_lds first, 64, 16
uses first
.endif
.ifdef BELOW
uses first
place first, 0, BELOW
place tile, 64, 256
.endif
