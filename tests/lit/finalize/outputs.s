# Inputs are never changed, and outputs appear as a whole set or not at all.
# RUN: rm -rf %t && mkdir -p %t/x %t/y && cd %t
# RUN: %assemble --defsym INFO=1 --defsym KERNEL=1 %s -o x/part.o
# RUN: %assemble --defsym INFO=1 %s -o y/part.o
# RUN: %assemble /dev/null -o part-2.o && cp x/part.o original.o

# Base names that clash are numbered, around those that are taken.
# RUN: wavecheck finalize -o out/ x/part.o y/part.o part-2.o | FileCheck %s --match-full-lines
# RUN: cmp y/part.o out/part-3.o
# CHECK:      out/part.o
# CHECK-NEXT: out/part-3.o
# CHECK-NEXT: out/part-2.o

# RUN: %exits 2 finalize -o x x/part.o y/part.o | grep 'x/part.o: would overwrite an input'
# RUN: %exits 2 finalize -o y x/part.o y/part.o
# RUN: mkdir links && ln -s ../x/part.o links/part-2.o
# RUN: %exits 2 finalize -o links x/part.o y/part.o
# RUN: cmp x/part.o original.o

# The second object is too large for the disk, so the first does not appear either.
# RUN: (ulimit -f 16; %exits 2 finalize -o full x/part.o y/part.o) | grep 'part-2.o: File too large'
# RUN: ls -A full | count 0

# The run waits to open a pipe that stands in the last output's place, and is killed there.
# RUN: mkdir killed && mkfifo killed/part-2.o
# RUN: %python %inputs/interrupt.py KILL --holding %t/killed \
# RUN:   wavecheck finalize -o killed x/part.o y/part.o
# RUN: ls -A killed | FileCheck %s --check-prefix=KILLED --implicit-check-not=part --implicit-check-not=wave
# KILLED: part-2.o

# More files than may be open at once. Each thread opens one.
# RUN: (ulimit -n 24; wavecheck finalize -j4 -o many x/part.o y/part.o $(yes part-2.o | head -50)) | count 52

# RUN: %exits 2 finalize x/part.o | grep 'needs -o DIR'
# RUN: %exits 2 finalize -o none | grep 'no AMDGPU object'
# RUN: %exits 2 finalize -o none x/part.o absent.o | grep 'absent.o: No such file'
# RUN: %exits 2 finalize -o none x/part.o %s | grep 'is a text file'
# RUN: %exits 2 finalize -o original.o x/part.o y/part.o | grep 'Not a directory'
# RUN: %link out/*.o -o linked && %exits 2 finalize -o none linked | grep 'is linked already'
# RUN: %cc -flto -c %root/examples/helper.c -o bitcode.o
# RUN: %exits 2 finalize -o none x/part.o bitcode.o | grep 'is not machine code yet'
# RUN: not ls none

.include "macros.s"
.ifdef KERNEL
kernel draw, calls=shade
.else
function shade, vgprs=40
.data
.fill 100000
.endif
