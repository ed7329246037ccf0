# LDS variables and named barriers get addresses that stock lld resolves.
# RUN: rm -rf %t && split-file %s %t && cd %t
# RUN: %assemble kernel.s -o kernel.o && %assemble --defsym SIZE=100 --defsym ALIGN=16 leaf.s -o leaf.o
# RUN: not %link kernel.o leaf.o -o linked
# RUN: ld.wavecheck -shared kernel.o leaf.o -o linked
# RUN: (llvm-objdump -d linked; llvm-readelf --notes linked) | FileCheck %s

# The kernel's compiler placed 20 bytes itself, so the array follows those, then dynamic LDS.
# CHECK: s_mov_b32 s6, {{(lit\(0x20\)|32)}}
# CHECK: s_mov_b32 s7, {{(lit\()?}}0x88
# CHECK: .group_segment_fixed_size: 136

# RUN: %exits 1 --print-amd-patches kernel.o leaf.o | FileCheck %s --check-prefix=DUMP
# DUMP:      symbol: tile
# DUMP-NEXT: in: symbol
# DUMP-NEXT: field: st_value
# DUMP-NEXT: old: 16
# DUMP-NEXT: new: 32

# The copies may be finalized again. A library that was finalized alone has its array at 0.
# RUN: wavecheck finalize -o once kernel.o leaf.o && wavecheck finalize -o twice once/*.o
# RUN: diff -r once twice
# RUN: wavecheck finalize -o alone leaf.o
# RUN: %fires lds-overlap finalize -o out kernel.o alone/leaf.o | FileCheck %s --check-prefix=STALE
# STALE: has 20 bytes of LDS of its own, but another link fixed 'tile' at 0

# An alignment that is no power of 2 must not vanish behind the address.
# RUN: %damage leaf.o damaged.o .symtab+248=12
# RUN: llvm-readelf -s damaged.o | grep '0c .* tile'
# RUN: %fires malformed-lds-symbol finalize -o out kernel.o damaged.o

# RUN: %assemble --defsym SIZE=65504 --defsym ALIGN=16 leaf.s -o leaf.o
# RUN: %quiet limit-exceeded finalize -o good kernel.o leaf.o
# RUN: %assemble --defsym SIZE=65505 --defsym ALIGN=16 leaf.s -o leaf.o
# RUN: %fires limit-exceeded finalize -o out kernel.o leaf.o

# RUN: %assemble -mcpu=gfx1250 --defsym COUNT=5 barriers.s -o barriers.o
# RUN: ld.wavecheck -shared barriers.o -o linked
# RUN: llvm-objdump -D --disassemble-symbols=draw,draw.kd linked | FileCheck %s --check-prefix=BARRIERS
# BARRIERS-DAG: s_mov_b32 s6, 0x802010
# BARRIERS-DAG: .amdhsa_named_barrier_count 2
# RUN: %assemble -mcpu=gfx1250 --defsym COUNT=17 barriers.s -o barriers.o
# RUN: %fires limit-exceeded finalize -o out barriers.o
# RUN: not ls out

#--- kernel.s
.include "macros.s"
kernel draw, lds=20, calls=leaf
#--- leaf.s
.include "macros.s"
.amdgpu_lds tile, SIZE, ALIGN
.amdgpu_lds rest, 0, 8
begin_code leaf, globl, 2
    s_mov_b32 s6, tile@abs32@lo
    s_mov_b32 s7, rest@abs32@lo
    s_setpc_b64 s[30:31]
.size leaf, . - leaf
#--- barriers.s
.include "macros.s"
.amdgpu_lds __amdgpu_named_barrier.ready, 16 * COUNT, 4
begin_code draw, globl, 8
    .protected draw
    s_mov_b32 s6, __amdgpu_named_barrier.ready@abs32@lo
    s_endpgm
.size draw, . - draw
.rodata
.p2align 6
.amdhsa_kernel draw
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 34
.end_amdhsa_kernel
metadata draw, 8, 34, 0, 0, 0, 64, normal
