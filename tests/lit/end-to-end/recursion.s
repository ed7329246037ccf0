# h, a and m call each other in a ring, and a also calls c. The deepest chain that repeats no
# function depends on where a kernel enters: 16 + 16 + 64 from h, and 16 more from m.
# RUN: %assemble --defsym INFO=1 --defsym DYNAMIC=1 %s -o %t.o
# RUN: %fires stack-unbounded:warning --link %t.o | FileCheck %s
# RUN: %quiet dynamic-stack-missing --link %t.o
# CHECK: warning: kernel 'at_h' reaches recursion in 'h', so its stack has no upper bound; it needs at least 96 bytes
# CHECK: warning: kernel 'grows' reaches dynamic allocation in 'scratchpad'

# RUN: wavecheck --link --format=json %t.o | jq -c '.units[0].kernels[].needed | [.stack, .vgpr.at_most]' \
# RUN:   | FileCheck %s --check-prefix=JSON
# JSON:      [{"at_least":96,"at_most":null,"chain":["at_h","h","a","c"],"open":["recursion"]},60]
# JSON-NEXT: [{"at_least":112,"at_most":null,"chain":["at_m","m","h","a","c"],"open":["recursion"]},60]
# JSON-NEXT: [{"at_least":16,"at_most":null,"chain":["grows","scratchpad"],"open":["dynamic-allocation"]},1]

# RUN: %assemble --defsym INFO=1 --defsym DYNAMIC=0 %s -o %t.o
# RUN: %fires dynamic-stack-missing,stack-unbounded:warning --link %t.o
# RUN: %quiet dynamic-stack-missing --link --linker-finalizes %t.o

.include "macros.s"
function h, frame=16, calls=a
function a, frame=16, calls="m, c"
function m, frame=16, calls=h
function c, frame=64, vgprs=60
function scratchpad, frame=16, flags=4
kernel at_h, vgprs=60, stack=112, dynamic=DYNAMIC, calls=h
kernel at_m, vgprs=60, stack=112, dynamic=DYNAMIC, calls=m
kernel grows, stack=16, dynamic=DYNAMIC, calls=scratchpad
