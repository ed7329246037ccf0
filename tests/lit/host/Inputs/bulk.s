# SIZE bytes of device code that take no room on disk. ld.lld and gold place them as they would
# real bytes, and leave a hole in their output. ld.bfd does so only for the form with REAL.
.ifdef REAL
.section .nv_fatbin, "a"
.else
.section .nv_fatbin, "a", @nobits
.endif
.zero SIZE

.section .note.GNU-stack, "", @progbits
