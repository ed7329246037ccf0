# A long chain loses its middle, and many kernels with one cause are reported once.
# RUN: (cat %s; for i in $(seq 0 39); do echo "function f$i, calls=f$((i + 1))"; done) \
# RUN:   | %assemble --defsym INFO=1 -o %t.o
# RUN: %fires vgpr-underallocated --link %t.o | FileCheck %s
# CHECK:      kernel 'k0' needs 99 VGPRs
# CHECK:      └─ f6
# CHECK-NEXT: ... 26 more calls
# CHECK-NEXT: └─ f33
# CHECK:      └─ f40
# CHECK-NEXT: 5 more like it: kernels k1, k2, k3 and 2 more
# CHECK-NEXT: fix:
# CHECK-NEXT: 6 errors in 6 kernels, 1 unit

# RUN: not wavecheck --link --format=json %t.o \
# RUN:   | jq -e '.units[0].kernels[0].needed.vgpr | .chain_length == 42 and .chain[-1] == "f40"'
# RUN: %fires vgpr-underallocated --link --kernel='k[45]' %t.o | grep '2 errors in 2 kernels'

.include "macros.s"
function f40, vgprs=99
.irp name, k0, k1, k2, k3, k4, k5
kernel \name, calls=f0
.endr
