# draw's compiler counted nothing of shade. LLVM's tools read back what finalizing grants.
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %assemble -mcpu=gfx906 --defsym INFO=1 --defsym KERNEL=1 %s -o draw.o
# RUN: %assemble -mcpu=gfx906 --defsym INFO=1 --defsym NEED=64 %s -o shade.o
# RUN: cp draw.o original.o
# RUN: %quiet workgroup-lowered finalize -o a/b draw.o shade.o | FileCheck %s --check-prefix=PATHS
# RUN: cmp draw.o original.o && cmp shade.o a/b/shade.o
# RUN: %link a/b/draw.o a/b/shade.o -o linked && %exits 0 --fail-on=warning linked
# RUN: llvm-objdump -D --disassemble-symbols=draw.kd linked | FileCheck %s --check-prefix=KD
# RUN: llvm-readelf --notes linked | FileCheck %s --check-prefix=NOTE
# PATHS:      {{^}}a/b/draw.o{{$}}
# PATHS-NEXT: {{^}}a/b/shade.o{{$}}
# KD-DAG: .amdhsa_private_segment_fixed_size 2416
# KD-DAG: .amdhsa_next_free_vgpr 64
# KD-DAG: .amdhsa_next_free_sgpr 72
# KD-DAG: .amdhsa_system_sgpr_private_segment_wavefront_offset 1
# KD-DAG: .amdhsa_uses_dynamic_stack 0
# NOTE: .max_flat_workgroup_size: 1024
# NOTE: .private_segment_fixed_size: 2416
# NOTE: .sgpr_count: 70
# NOTE: .uses_dynamic_stack: false
# NOTE: .vgpr_count: 64

# The dump lists each change with its reason, and none once they are made.
# RUN: %exits 1 --print-amd-patches --format=json draw.o shade.o | \
# RUN:   jq -r '.units[0].patches[] | [.object, .in, .field, .old, .new, .reason] | join(" ")' | \
# RUN:   FileCheck %s --check-prefix=DUMP
# RUN: wavecheck --print-amd-patches a/b/draw.o a/b/shade.o | FileCheck %s --check-prefix=NONE
# RUN: wavecheck finalize --print-amd-patches -o a/b draw.o shade.o 2>&1 >paths | grep vgpr_blocks
# RUN: count 2 < paths
# DUMP: draw.o descriptor vgpr_blocks 1 15 64 VGPRs, for the chain to shade
# DUMP: draw.o descriptor private_segment_fixed_size 16 2416 2416 bytes of stack
# DUMP: draw.o descriptor uses_dynamic_stack 1 0 the stack is bounded
# DUMP: draw.o metadata .vgpr_count 8 64
# NONE: patches: []

# With one more register, 16 waves no longer fit the 4 SIMDs.
# RUN: %assemble -mcpu=gfx906 --defsym INFO=1 --defsym NEED=65 %s -o shade.o
# RUN: %fires workgroup-lowered:warning finalize -o c draw.o shade.o | FileCheck %s --check-prefix=LOW
# RUN: llvm-readelf --notes c/draw.o | grep 'max_flat_workgroup_size: 768'
# RUN: %exits 1 finalize --fail-on=warning -o d draw.o shade.o && not ls d
# LOW: lowered from 1024 to 768, the most that can launch with 65 VGPRs

# Nothing is lowered: a generous kernel keeps its figures, and only loses its dynamic stack.
# RUN: %assemble -mcpu=gfx906 --defsym INFO=1 --defsym GENEROUS=1 %s -o generous.o
# RUN: wavecheck finalize -o e generous.o shade.o
# RUN: llvm-readelf --notes e/generous.o | FileCheck %s --check-prefix=KEPT
# KEPT: .group_segment_fixed_size: 512
# KEPT: .private_segment_fixed_size: 9000
# KEPT: .sgpr_count: 90
# KEPT: .uses_dynamic_stack: false
# KEPT: .vgpr_count: 200

# In a unified file the AGPRs start above every callee's VGPRs. The note gains a key.
# RUN: %assemble -mcpu=gfx90a --defsym INFO=1 --defsym KERNEL=1 %s -o draw.o
# RUN: %assemble -mcpu=gfx90a --defsym INFO=1 --defsym NEED=41 --defsym AGPRS=7 %s -o shade.o
# RUN: wavecheck finalize -o f draw.o shade.o
# RUN: llvm-objdump -D --disassemble-symbols=draw.kd f/draw.o | FileCheck %s --check-prefix=SPLIT
# RUN: llvm-readelf --notes f/draw.o | FileCheck %s --check-prefix=AGPRS
# SPLIT: .amdhsa_accum_offset 44
# SPLIT: .amdhsa_next_free_vgpr 56
# AGPRS: .agpr_count: 7
# AGPRS: .vgpr_count: 51

.include "macros.s"
.ifndef AGPRS
AGPRS = 0
.endif
.ifdef KERNEL
kernel draw, frame=16, stack=16, dynamic=1, workgroup=1024, calls=shade
.endif
.ifdef GENEROUS
kernel draw, vgprs=200, sgprs=90, stack=9000, lds=512, dynamic=1, calls=shade
.endif
.ifdef NEED
function shade, vgprs=NEED, agprs=AGPRS, sgprs=66, frame=2400
.endif
