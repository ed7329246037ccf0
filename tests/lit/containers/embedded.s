# Code objects in host data are found at any alignment, and near misses are passed over.
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %object a.co gfx900 'kernel a' && %object b.co gfx906 'kernel b'
# RUN: %object c.co gfx908 'kernel c' && %pack bundle c gfx908=c.co && %pack ccob c.packed 3 zstd c
# RUN: %damage a.co x86.elf file+18:2=62
# RUN: llvm-mc -triple=x86_64-linux-gnu -filetype=obj %s -o host.o && %link host.o -o host.so
# RUN: %units --fail-on=warning host.o | FileCheck %s
# RUN: %units --fail-on=warning host.so | FileCheck %s
# RUN: llvm-objcopy --strip-sections host.so stripped.so && %units stripped.so | FileCheck %s
# CHECK: linked gfx900 a
# CHECK-NEXT: linked gfx908 c
# CHECK-NEXT: linked gfx906 b
# CHECK-NOT: {{.}}

# RUN: wavecheck extract -o out host.so
# RUN: cmp out/*.gfx900.co a.co && cmp out/*.gfx906.co b.co && cmp out/*.gfx908.co c.co

.section .rodata
.ascii "\177ELF, CCOB\3\0\1\0 and __CLANG_OFFLOAD_BUNDLE__, as a loader has them."
.incbin "a.co", 0, 64
.zero 8192
.incbin "x86.elf"
.p2align 4
.byte 1
.incbin "a.co"
.incbin "c.packed"

.data
.zero 15
.incbin "b.co"
.incbin "a.co", 0, 100
