# Damaged objects and archives are refused or finalized, and never crash the rewriting.
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %assemble -mcpu=gfx90a --defsym INFO=1 --defsym PART=0 %s -o kernel.o
# RUN: %assemble -mcpu=gfx90a --defsym INFO=1 --defsym PART=1 %s -o member.o
# RUN: llvm-ar rc lib.a member.o
# RUN: %python %inputs/finalize_damaged.py 80 kernel.o lib.a | FileCheck %s
# CHECK: {{[1-9][0-9]}} accepted, {{[1-9][0-9]}} refused

.include "macros.s"
.amdgpu_lds tile, 64, 4
.if PART == 0
kernel draw, calls=shade
.else
function shade, vgprs=70, agprs=4, frame=400, calls=leaf
begin_code leaf, globl, 2
    s_mov_b32 s6, tile@abs32@lo
    s_setpc_b64 s[30:31]
.size leaf, . - leaf
kernel spare, calls=shade
.endif
