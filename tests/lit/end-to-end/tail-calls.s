# A tail call frees the caller's frame, so only the upper bound adds the two.
# ping and pong tail-call each other for ever in a fixed amount of stack.
# RUN: %assemble --defsym INFO=1 %s -o %t.o
# RUN: %fires stack-underallocated:warning --link %t.o | FileCheck %s
# CHECK: warning: kernel 'draw' may need 96 bytes of stack but is allocated 64
# CHECK: └─ second {{.*}} tail call

# RUN: wavecheck --link --format=json %t.o \
# RUN:   | jq -e '[.units[0].kernels[].needed.stack | .at_least, .at_most] == [64, 96, 32, 48]'

.include "macros.s"
function second, frame=64
function first, frame=32, tail=second
function ping, frame=16, tail=pong
function pong, frame=32, tail=ping
kernel draw, stack=64, calls=first
kernel play, stack=48, calls=ping
