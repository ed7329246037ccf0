# A kernel with no call and no stack is only scanned, and its branches still count.
# RUN: %assemble --defsym TARGET=0 %s -o %t.o && %link %t.o -o %t.so
# RUN: %quiet vgpr-underallocated,jump-into-instruction,address-out-of-bounds %t.so

# RUN: %damage %t.so %t.bad 'symbol(skip)+=1' && %fires jump-into-instruction %t.bad
# RUN: %damage %t.so %t.bad 'symbol(skip):2=0x7000' && %fires address-out-of-bounds %t.bad

# RUN: %assemble --defsym TARGET=1 %s -o %t.o && %link %t.o -o %t.so
# RUN: %fires vgpr-underallocated %t.so | FileCheck %s
# RUN: %assemble --defsym TARGET=2 %s -o %t.o && %link %t.o -o %t.so
# RUN: %fires vgpr-underallocated %t.so | FileCheck %s
# CHECK: kernel 'draw' needs 100 VGPRs

.include "macros.s"
.macro finish name
begin_code \name, local, 2
    v_mov_b32 v99, 0
    s_endpgm
.size \name, . - \name
.endm

finish before
begin_code draw, globl, 8
.protected draw
skip:
.if TARGET == 1
    s_cbranch_scc1 before
.elseif TARGET == 2
    s_cbranch_scc1 just_after
.else
    s_cbranch_scc1 1f
.endif
1:  v_mov_b32 v7, 0x12345
    s_endpgm
.size draw, . - draw
finish just_after
describe draw, 8
