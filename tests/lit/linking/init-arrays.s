# The kernel is found by its `.kind`, and reaches what the array holds whatever the type ids say.
# DEFINE: %{build} = %assemble --defsym INFO=1 %s -o %t.o
# RUN: %{build} --defsym V=8 && %quiet vgpr-underallocated,malformed-init-array --link %t.o
# RUN: %link %t.o -o %t.so && %quiet init-bounds-mismatch %t.so

# Each edit damages one field.
# DEFINE: %{edit} = %damage %t.o %t.bad
# RUN: %{edit} 'header(.init_array)+32:8=12' && %fires malformed-init-array --link %t.bad
# RUN: %{edit} '.rela.init_array+16:8=4'
# RUN: %fires malformed-init-array %t.bad | grep 'middle of a function'
# RUN: %{edit} '.rela.init_array+16:8=256' && %fires malformed-init-array %t.bad | grep 'to a kernel'
# RUN: %{edit} 'header(.rela.init_array)+32:8=0'
# RUN: %fires malformed-init-array --link %t.bad | grep 'slot at .init_array+0 is null'
# RUN: %damage %t.so %t.bad '.rela.dyn+16:8=8' && %fires malformed-init-array %t.bad | grep 'into code'

# RUN: %link %t.o --defsym __init_array_end=__init_array_start -o %t.so
# RUN: %fires init-bounds-mismatch %t.so | grep '__init_array_end is .* but the constructors end at'
# RUN: printf '.data\n.globl __init_array_start\n__init_array_start: .quad 0\n' | %assemble -o %t.start.o
# RUN: %fires init-bounds-mismatch %t.o %t.start.o

# RUN: %{build} --defsym V=9 && %fires vgpr-underallocated --link %t.o | grep '└─ prepare'

.include "macros.s"
function prepare, vgprs=V
function unrelated, vgprs=100
kernel start, kind=init, indirect=v
begin_info unrelated
info_type 10, v
end_info
.section .text.bounds, "ax"
.hidden __init_array_start, __init_array_end
address_of __init_array_start
address_of __init_array_end
.section .init_array, "aw", @init_array
.quad prepare
