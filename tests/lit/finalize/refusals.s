# A link that cannot be made right is refused with its chain, and nothing is written.
# RUN: rm -rf %t && split-file %s %t && cd %t
# DEFINE: %{as} = %assemble --defsym INFO=1
# RUN: %{as} kernel.s -o kernel.o

# RUN: %fires undefined-symbol finalize -o out kernel.o | FileCheck %s --check-prefix=MISSING
# MISSING:      error: kernel 'draw' calls undefined symbol 'leaf'
# MISSING-NEXT:    draw
# MISSING-NEXT: └─ middle
# MISSING-NEXT: fix: name the object
# MISSING-NEXT: nothing was written
# RUN: %{as} -mcpu=gfx906 --defsym FRAME=0 leaf.s -o leaf.o
# RUN: %fires target-mismatch finalize -o out kernel.o leaf.o

# A lane of gfx900 can have 131,056 bytes of stack.
# RUN: %{as} --defsym FRAME=131072 leaf.s -o leaf.o
# RUN: %fires limit-exceeded finalize -o out kernel.o leaf.o | FileCheck %s --check-prefix=LIMIT
# LIMIT: would need 131072 bytes of stack, past the limit of 131056
# LIMIT: └─ leaf {{.*}} 131072 bytes
# RUN: %{as} --defsym FRAME=131056 leaf.s -o leaf.o
# RUN: %quiet limit-exceeded,grant-unproven,scratch-setup-missing finalize -o good kernel.o leaf.o

# This kernel passes no scratch descriptor on, so its callee cannot have a stack.
# RUN: %{as} bare.s -o bare.o
# RUN: %fires scratch-setup-missing finalize -o out bare.o leaf.o
# RUN: %{as} --defsym FRAME=0 leaf.s -o leaf.o
# RUN: %quiet scratch-setup-missing finalize -o good bare.o leaf.o

# RUN: %{as} indirect.s -o leaf.o
# RUN: %fires grant-unproven finalize -o out kernel.o leaf.o | FileCheck %s --check-prefix=TARGET
# TARGET: 'leaf' makes an indirect call that no address-taken function fits

# Only a record bounds the registers that a function picks while it runs.
# RUN: %assemble indexing.s -o leaf.o
# RUN: %fires grant-unproven finalize -o out kernel.o leaf.o | FileCheck %s --check-prefix=INDEX
# INDEX: 'leaf' picks registers while it runs
# RUN: %{as} indexing.s -o leaf.o
# RUN: %quiet grant-unproven finalize -o good kernel.o leaf.o

# RUN: %assemble unreadable.s -o leaf.o
# RUN: %fires grant-unproven,not-analysed:warning finalize -o out kernel.o leaf.o | \
# RUN:   grep "'leaf' could not be read"

# RUN: head -c 100 kernel.o > cut.o && %fires malformed-elf finalize -o out cut.o
# RUN: head -c 30 kernel.o > cut.o && %fires malformed-elf finalize -o out cut.o
# RUN: not ls out

#--- kernel.s
.include "macros.s"
kernel draw, calls=middle
function middle, calls=leaf
#--- leaf.s
.include "macros.s"
function leaf, frame=FRAME
#--- indirect.s
.include "macros.s"
function leaf, indirect=ii
#--- indexing.s
.include "macros.s"
begin_code leaf, globl, 2
    s_set_gpr_idx_on s4, gpr_idx(SRC0)
    v_mov_b32 v0, v1
    s_set_gpr_idx_off
    s_setpc_b64 s[30:31]
.size leaf, . - leaf
records leaf, 33, 0, 34, 0, 0
#--- unreadable.s
.include "macros.s"
begin_code leaf, globl, 2
    .long 0xffffffff
    s_setpc_b64 s[30:31]
.size leaf, . - leaf
#--- bare.s
.include "macros.s"
begin_code draw, globl, 8
    .protected draw
    call leaf
    s_endpgm
.size draw, . - draw
descriptor draw, 8, 34, 0, 0, 0
metadata draw, 8, 34, 0, 0, 0, 64, normal
