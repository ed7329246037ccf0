# A careless patch leaves PC-relative literals that lead nowhere. Each is one finding.
# RUN: %assemble %s -o %t.o && %link %t.o -o %t.so
# RUN: %quiet address-out-of-bounds,jump-into-instruction %t.so

# The next instruction of the callee is a sound place to call; its literal is not.
# RUN: %damage %t.so %t.bad 'symbol(to_callee)+8:4+=8'
# RUN: %quiet jump-into-instruction %t.bad
# RUN: %damage %t.so %t.bad 'symbol(to_callee)+8:4+=4'
# RUN: %fires jump-into-instruction %t.bad | FileCheck %s --check-prefix=SPLIT
# RUN: %damage %t.so %t.bad 'symbol(to_callee)+8:4+=2'
# RUN: %fires jump-into-instruction %t.bad | FileCheck %s --check-prefix=SPLIT
# RUN: %damage %t.so %t.bad 'symbol(skip)+=1'
# RUN: %fires jump-into-instruction %t.bad | FileCheck %s --check-prefix=SPLIT
# SPLIT: error: 'draw' at 0x{{.*}} goes to 0x{{.*}}, in the middle of an instruction
# SPLIT: {{^}}1 error in

# RUN: %damage %t.so %t.bad 'symbol(to_callee)+8:4+=0x100000'
# RUN: %fires address-out-of-bounds %t.bad | FileCheck %s --check-prefix=CALL
# RUN: %damage %t.so %t.bad 'symbol(skip):2=0x7000'
# RUN: %fires address-out-of-bounds %t.bad | FileCheck %s --check-prefix=CALL
# CALL: error: 'draw' at 0x{{.*}} goes to 0x{{.*}}, where there is no code
# CALL: {{^}}1 error in

# RUN: %damage %t.so %t.bad 'symbol(to_load)+8:4+=0x800'
# RUN: %fires address-out-of-bounds %t.bad | FileCheck %s --check-prefix=LOAD
# LOAD: error: 'draw' at 0x{{.*}} reads 0x{{.*}}, outside every section

# A table's address may have part of an index folded into it.
# RUN: %damage %t.so %t.bad 'symbol(to_index)+8:4+=0x800'
# RUN: %quiet address-out-of-bounds %t.bad
# RUN: %damage %t.so %t.bad 'symbol(to_index)+8:4+=0x100000'
# RUN: %fires address-out-of-bounds:warning %t.bad

.include "macros.s"
begin_code draw, globl, 8
    s_mov_b32 s32, 0
to_callee:
    call callee
    s_swappc_b64 s[30:31], s[4:5]
to_load:
    address_of table
    s_load_dword s6, s[4:5], 0
to_index:
    address_of table
    v_mov_b32 v0, s4
    v_mov_b32 v1, s5
skip:
    s_cbranch_scc1 1f
1:  v_mov_b32 v0, 0x12345
    s_endpgm
.size draw, . - draw
describe draw, 8

begin_code callee, globl, 2
    v_mov_b32 v0, 0x12345
    s_setpc_b64 s[30:31]
.size callee, . - callee

.data
table: .long 1, 2
