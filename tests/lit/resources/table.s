# gfx900 has 256 VGPRs for 10 waves in blocks of 4, and 64 KiB of LDS for four SIMDs.
# RUN: %assemble --defsym INFO=1 %s -o %t.o && %link %t.o -o %t.so
# RUN: %exits 0 --print-amd-resources %t.so | FileCheck %s --strict-whitespace
# CHECK:      {{.*}}.so (gfx900):
# CHECK-NEXT: {{^}}VGPR  AGPR  SGPR  VSPILL  SSPILL  STACK    LDS  CODE    OCC  LIMIT   SAVE  KERNEL
# CHECK-NEXT: {{^}}   8     0    34       ?       ?      0      0    16  10/10  -          -  small
# CHECK-NEXT: {{^}}  70     0    34       ?       ?      0      0    16   3/10  vgpr       6  ns::wide<int>
# CHECK-NEXT: {{^}}   8     0    34       ?       ?      0  32768    16   2/10  lds    11264  twin(int)
# CHECK-NEXT: {{^}}   8     0    34       ?       ?    16+      0    {{..}}  10/10  -          -  twin(float)

# RUN: %exits 0 --sort=occupancy --top=2 %t.so | FileCheck %s --check-prefix=SORTED
# SORTED:      SAVE TARGET KERNEL
# SORTED-NEXT: 2/10 lds 11264 gfx900 twin
# SORTED-NEXT: 3/10 vgpr 6 gfx900 ns::wide<int>
# SORTED-EMPTY:

# DEFINE: %{names} = --format=json %t.so | jq -r '[.resources[].name] | join(" ")' | grep -x
# RUN: wavecheck --sort=name %{names} '_ZN2ns4wideIiEEvv small _Z4twini _Z4twinf'
# RUN: wavecheck --sort=stack --top=1 %{names} _Z4twinf
# RUN: wavecheck --where='vgpr>=70' %{names} _ZN2ns4wideIiEEvv
# RUN: wavecheck --where='vgpr > 70' %{names} ''
# RUN: wavecheck --where='occupancy<10' --where='lds!=0' %{names} _Z4twini
# RUN: wavecheck --where=vgpr-spills=0 %{names} ''
# RUN: wavecheck --print-amd-resources --kernel='ns::*' %{names} _ZN2ns4wideIiEEvv

# RUN: %exits 2 --sort=speed %t.so | grep 'the columns are vgpr, agpr'
# RUN: %exits 2 --where='vgpr>1k' %t.so
# RUN: %exits 2 --where=vgpr %t.so

.include "macros.s"
kernel small
kernel _ZN2ns4wideIiEEvv, vgprs=70
kernel _Z4twini, lds=32768, workgroup=256
kernel _Z4twinf, stack=16, dynamic=1, calls=loop
function loop, frame=16, calls=loop
