# We refuse what lld refuses, and merge what it merges.
# RUN: %assemble -mcpu=gfx90a %s -o %t.any.o
# RUN: %assemble -mcpu=gfx90a -mattr=+xnack %s -o %t.on.o
# RUN: %assemble -mcpu=gfx90a -mattr=-xnack %s -o %t.off.o
# RUN: %assemble -mcpu=gfx90a --amdhsa-code-object-version=5 %s -o %t.v5.o

# RUN: %link %t.any.o %t.on.o -o %t.so
# RUN: %quiet target-mismatch %t.any.o %t.on.o
# RUN: wavecheck --format=json %t.any.o %t.on.o %t.so | jq -e '[.units[].target] == ["gfx90a:xnack+", "gfx90a:xnack+"]'

# RUN: not %link %t.any.o %t.on.o %t.off.o -o %t.so
# RUN: %fires target-mismatch %t.any.o %t.on.o %t.off.o | FileCheck %s
# CHECK: off.o: error: is built with xnack off, but {{.*}}on.o is built with xnack on

# RUN: not %link %t.any.o %t.v5.o -o %t.so
# RUN: %fires target-mismatch %t.any.o %t.v5.o | grep 'as code object V5, but .* as code object V6'

.include "macros.s"
function f, binding=local
