# Both proposed spellings of a function's wave size are understood.
# DEFINE: %{build} = %assemble --defsym INFO=1 -mcpu=gfx1030 %s -o %t.o
# RUN: %{build} --defsym FLAGS=0 --defsym KIND=12 --defsym VALUE=32
# RUN: %quiet wave-size-mismatch --link %t.o
# RUN: %{build} --defsym FLAGS=0 --defsym KIND=12 --defsym VALUE=64
# RUN: %fires wave-size-mismatch --link %t.o | FileCheck %s
# CHECK: error: kernel 'draw' runs as wave32 but runs the code of 'blur', built for wave64

# Beside an occupancy record, a clear wave32 flag means wave64.
# RUN: %{build} --defsym FLAGS=24 --defsym KIND=11 --defsym VALUE=16
# RUN: %quiet wave-size-mismatch --link %t.o
# RUN: %{build} --defsym FLAGS=8 --defsym KIND=11 --defsym VALUE=16
# RUN: %fires wave-size-mismatch --link %t.o | FileCheck %s

.include "macros.s"
function blur, flags=FLAGS
.pushsection .amdgpu.info, "e"
info_number KIND, VALUE
.popsection
kernel draw, calls=blur
