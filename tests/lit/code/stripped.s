# With no symbols, functions are found through calls, tail calls, pointers and constructors.
# A table in .text whose address is taken is no function.
# RUN: %assemble %s -o %t.o && %link %t.o -o %t.so && llvm-strip %t.so
# RUN: %S/Inputs/functions %t.so | FileCheck %s --implicit-check-not=v=
# CHECK: 0x[[#%x,TAIL:]]: v=11 {{.*}} target=false
# CHECK: v=12 frame=16 calls=0x[[#TAIL]] {{.*}} target=false
# CHECK: v=13 {{.*}} target=true
# CHECK: v=14 {{.*}} target=true
# CHECK: v=15 {{.*}} target=false
# CHECK: draw: v=1 {{.*}} indirect=1

.include "macros.s"
function tail_called, vgprs=11
function called, vgprs=12, frame=16, tail=tail_called
function in_data, vgprs=13
function in_code, vgprs=14
function constructor, vgprs=15
function never_used, vgprs=16
table: .long 0x7e000280, 0xffffffff

take_address in_data
.pushsection .init_array, "aw"
.p2align 3
.quad constructor
.popsection

begin_code draw, globl, 8
    s_mov_b32 s32, 0
.irp pointer, in_code, table
    address_of \pointer
    v_mov_b32 v0, s4
.endr
    body 1, 0, 34, called, indirect
    s_endpgm
.size draw, . - draw
describe draw, 16, stack=16
