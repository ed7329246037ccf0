# tile is symbol 1. Each edit damages one of its fields.
# RUN: %assemble %s -o %t.o
# RUN: %quiet malformed-lds-symbol %t.o
# RUN: %damage %t.o %t.bad.o '.symtab+32:8=3'
# RUN: %fires malformed-lds-symbol %t.bad.o | grep "'tile' has the alignment 3"
# RUN: %damage %t.o %t.bad.o '.symtab+32:8=0'
# RUN: %fires malformed-lds-symbol %t.bad.o

# RUN: printf '.data\n.globl tile\ntile: .long 0\n' | %assemble -o %t.data.o
# RUN: %fires malformed-lds-symbol %t.o %t.data.o | grep 'gives way to a definition in .data'

# RUN: %assemble -mcpu=gfx1250 --defsym BARRIER=32 %s -o %t.o
# RUN: %quiet malformed-lds-symbol %t.o
# RUN: %assemble -mcpu=gfx1250 --defsym BARRIER=24 %s -o %t.o
# RUN: %fires malformed-lds-symbol %t.o | grep 'has size 24'
# RUN: %assemble -mcpu=gfx1200 --defsym BARRIER=32 %s -o %t.o
# RUN: %fires malformed-lds-symbol %t.o | grep 'gfx1200 has none'

.globl tile
.amdgpu_lds tile, 64, 4
.ifdef BARRIER
.globl __amdgpu_named_barrier.b
.amdgpu_lds __amdgpu_named_barrier.b, BARRIER, 4
.endif
