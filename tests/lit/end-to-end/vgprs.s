# draw is granted 32 VGPRs. It calls blur, which calls tap, which just fits.
# RUN: %assemble --defsym INFO=1 --defsym NEED=32 %s -o %t.o
# RUN: %quiet vgpr-underallocated --link %t.o

# Then tap grows by one register, and nobody resizes draw.
# RUN: %assemble --defsym INFO=1 --defsym NEED=33 %s -o %t.o
# RUN: %fires vgpr-underallocated --link %t.o | FileCheck %s
# CHECK:      error: kernel 'draw' needs 33 VGPRs but is allocated 32 on gfx900
# CHECK-NEXT:     draw {{.*}} 1 VGPR
# CHECK-NEXT:  └─ blur {{.*}} 20 VGPRs
# CHECK-NEXT:  └─ tap  {{.*}} 33 VGPRs
# CHECK-NEXT: fix: link through ld.wavecheck
# CHECK-NEXT: 1 error in 1 kernel, 1 unit

# The records promise a linker that will raise the figure, until we are told that this is the link.
# RUN: %quiet vgpr-underallocated %t.o
# RUN: %quiet vgpr-underallocated --link --linker-finalizes %t.o

# Other families count in other blocks.
# RUN: %assemble --defsym INFO=1 --defsym NEED=33 -mcpu=gfx942 %s -o %t.o
# RUN: %fires vgpr-underallocated --link %t.o
# RUN: %assemble --defsym INFO=1 --defsym NEED=33 -mcpu=gfx1030 %s -o %t.o
# RUN: %fires vgpr-underallocated --link %t.o
# RUN: %assemble --defsym INFO=1 --defsym NEED=32 -mcpu=gfx1201 %s -o %t.o
# RUN: %quiet vgpr-underallocated --link %t.o

.include "macros.s"
function tap, vgprs=NEED, frame=16, binding=local
function blur, vgprs=20, calls="tap, tap"
kernel draw, vgprs=32, stack=16, calls=blur
