# Only a record gives this kernel a frame, so its code would run with no private segment.
# RUN: %assemble %s -o %t.o && %quiet scratch-not-enabled --link %t.o
# RUN: %damage %t.o %t.bad 'symbol(draw.kd)+52&=0xfe' && %fires scratch-not-enabled:warning --link %t.bad

# A linker that applies the records sets the bit.
# RUN: %quiet scratch-not-enabled %t.bad
# RUN: %quiet scratch-not-enabled --link --linker-finalizes %t.bad

.include "macros.s"
begin_code draw, globl, 8
.protected draw
    s_endpgm
begin_info draw
info_number 2, 0
info_number 3, 0
info_number 4, 0
info_number 6, 16
end_info
describe draw, 4, stack=16
