# The scope of `f` is 10 bytes of func, then flags, num_sgpr, num_vgpr and its frame at 6 each.
# The edits change one record's kind or value.
# DEFINE: %{build} = %assemble --defsym INFO=1 %s -o %t.o
# RUN: %{build}
# RUN: %quiet info-out-of-scope,info-repeated,info-incomplete,info-invalid %t.o

# RUN: %damage %t.o %t.bad.o '.amdgpu.info+0=7'
# RUN: %fires info-out-of-scope %t.bad.o | grep 'the use record at .* comes before any func'
# RUN: %damage %t.o %t.bad.o '.rela.amdgpu.info+16:8=4'
# RUN: %fires info-out-of-scope %t.bad.o | grep "for 'f', which is no function"
# RUN: %{build} --defsym ELSEWHERE=1
# RUN: %fires info-out-of-scope %t.o | grep "for 'elsewhere', which is no function"
# RUN: %{build} --defsym SECOND_SECTION=1
# RUN: %fires info-out-of-scope %t.o | grep 'num_agpr record at .* comes before any func'

# The larger figure stands, whichever comes first.
# RUN: %{build} --defsym KIND=4 --defsym VALUE=2
# RUN: %fires info-repeated:warning --print-amd-callgraph %t.o | grep 'vgpr: 20'
# RUN: %{build} --defsym AGAIN=1
# RUN: %fires info-repeated:warning --print-amd-callgraph %t.o | grep 'vgpr: 30'

# RUN: %{build} && %damage %t.o %t.bad.o '.amdgpu.info+10=5'
# RUN: %fires info-incomplete:warning %t.bad.o | grep 'without a flags record'

# RUN: %{build} --defsym KIND=11 --defsym VALUE=1 && %quiet info-invalid %t.o
# RUN: %{build} --defsym KIND=11 --defsym VALUE=0 && %fires info-invalid %t.o
# RUN: %{build} --defsym KIND=12 --defsym VALUE=64 && %quiet info-invalid %t.o
# RUN: %{build} --defsym KIND=12 --defsym VALUE=48 && %fires info-invalid %t.o
# RUN: %{build} --defsym KIND=12 --defsym VALUE=64 -mcpu=gfx1250
# RUN: %fires info-invalid %t.o | grep 'wave64, which gfx1250 cannot run'
# RUN: %{build} && %damage %t.o %t.bad.o '.amdgpu.info+12|=16'
# RUN: %fires info-invalid %t.bad.o | grep 'wave32, which gfx900 cannot run'

.include "lds.s"
function f, vgprs=20
.ifdef KIND
also KIND, VALUE
.endif
.ifdef AGAIN
records f, 30, 0, 34, 0, 0
.endif
.ifdef ELSEWHERE
records elsewhere, 1, 0, 34, 0, 0
.endif
.ifdef SECOND_SECTION
.section .amdgpu.info, "e", @progbits, unique, 1
info_number 5, 4
.endif
