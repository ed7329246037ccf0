# With xnack "any", gfx900 reserves 4 SGPRs, and hands SGPRs out in sixteens: 34 + 4 gives 48.
# RUN: %assemble --defsym INFO=1 --defsym NEED=44 --defsym FLAGS=1 %s -o %t.o
# RUN: %quiet sgpr-underallocated --link %t.o

# With it off, 2 are reserved for VCC. What fits only then is a warning, unless xnack is on.
# RUN: %assemble --defsym INFO=1 --defsym NEED=46 --defsym FLAGS=1 %s -o %t.o
# RUN: %fires sgpr-underallocated:warning --link %t.o | grep 'enough only with XNACK off'
# RUN: %assemble --defsym INFO=1 --defsym NEED=47 --defsym FLAGS=1 %s -o %t.o
# RUN: %fires sgpr-underallocated --link %t.o | FileCheck %s -DNEED=51
# RUN: %assemble --defsym INFO=1 --defsym NEED=45 --defsym FLAGS=1 -mattr=+xnack %s -o %t.o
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
