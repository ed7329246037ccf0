# Assembly that declares fewer registers than it uses, with nothing but its code to tell.
# DEFINE: %{build} = %assemble %s -o %t.o
# RUN: %{build} --defsym V=32 --defsym S=44 && %quiet vgpr-underallocated,sgpr-underallocated %t.o
# RUN: %{build} --defsym V=33 --defsym S=44 && %fires vgpr-underallocated %t.o
# RUN: %link %t.o -o %t.so && %fires vgpr-underallocated %t.so
# RUN: %{build} --defsym V=32 --defsym S=49 && %fires sgpr-underallocated %t.o
# RUN: %link %t.o -o %t.so && %fires sgpr-underallocated %t.so

.include "macros.s"
begin_code draw, globl, 8
    body V, 0, S
    s_endpgm
.size draw, . - draw
describe draw, 32, sgprs=44
