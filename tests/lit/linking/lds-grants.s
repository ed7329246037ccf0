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
# DEFINE: %{place} = %assemble %s -o %t.placed.o
# RUN: %{place} --defsym BELOW=64
# RUN: %{build} --defsym GRANT=319 && %fires lds-underallocated %t.o %t.placed.o
# RUN: %{build} --defsym GRANT=320 && %quiet lds-underallocated,lds-overlap %t.o %t.placed.o
# RUN: %{place} --defsym BELOW=65
# RUN: %fires lds-overlap %t.o %t.placed.o | grep "'tile' is fixed at 0x40, below the end of 'first'"

# ld.lld -r takes each alignment for an address.
# RUN: %{build} --defsym SIZE=256 --defsym SECOND=1
# RUN: ld.lld -r %t.o -o %t.r.o
# RUN: %fires lds-overlap %t.r.o

# RUN: %{build} --defsym SIZE=65472 --defsym SECOND=1
# RUN: %quiet limit-exceeded --link --linker-finalizes %t.o
# RUN: %{build} --defsym SIZE=65473 --defsym SECOND=1
# RUN: %fires limit-exceeded --link %t.o | grep 'must be allocated 65552 bytes of LDS'

.include "lds.s"
.ifdef BELOW
placed first, 0, BELOW
placed tile, 64, 256
.else
function blur
uses tile
.ifdef SIZE
variable tile, SIZE, 16
kernel draw, calls=blur
.else
kernel draw, lds=GRANT, calls=blur
uses first
.endif
.endif
.ifdef SECOND
variable first, 64, 16
uses first
.endif
