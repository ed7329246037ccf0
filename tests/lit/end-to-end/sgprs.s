# With xnack "any", gfx900 reserves 4 SGPRs, and hands SGPRs out in sixteens: 34 + 4 gives 48.
# RUN: %assemble --defsym INFO=1 --defsym NEED=44 --defsym FLAGS=1 %s -o %t.o
# RUN: %quiet sgpr-underallocated --link %t.o
# RUN: %assemble --defsym INFO=1 --defsym NEED=45 --defsym FLAGS=1 %s -o %t.o
# RUN: %fires sgpr-underallocated --link %t.o | FileCheck %s -DNEED=49

# A callee's use of flat scratch is carried up to the kernel, and reserves 6.
# RUN: %assemble --defsym INFO=1 --defsym NEED=44 --defsym FLAGS=2 %s -o %t.o
# RUN: %fires sgpr-underallocated --link %t.o | FileCheck %s -DNEED=50
# CHECK: error: kernel 'draw' needs [[NEED]] SGPRs but is allocated 48 on gfx900

# From gfx10 on, a wave has all of them.
# RUN: %assemble --defsym INFO=1 --defsym NEED=106 --defsym FLAGS=3 -mcpu=gfx1030 %s -o %t.o
# RUN: %quiet sgpr-underallocated --link %t.o

.include "macros.s"
function blur, sgprs=NEED, flags=FLAGS
kernel draw, calls=blur
