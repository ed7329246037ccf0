# Adds to macros.s what tests of LDS need. They are assembled with `--defsym INFO=1`.
.include "macros.s"

# The assembler leaves out an LDS symbol that nothing names.
.macro variable name, size, alignment
    .globl \name
    .amdgpu_lds \name, \size, \alignment
.endm

# A variable that has its address already. The assembler would fold it into a use in the same file.
.macro placed name, address, size
    .weak \name
    .type \name, @object
    \name = \address
    .size \name, \size
.endm

# Adds records to the scope of the function or kernel just before it.
.macro uses symbols:vararg
    .pushsection .amdgpu.info, "e"
    .irp symbol, \symbols
    info_symbol 7, \symbol
    .endr
    .popsection
.endm

.macro also kind, number
    .pushsection .amdgpu.info, "e"
    info_number \kind, \number
    .popsection
.endm

# A function with no records, which stores to `address`.
.macro stores_to name, address
    begin_code \name, globl, 2
    .hidden \name
    v_mov_b32 v0, \address
    ds_write_b32 v0, v0
    s_setpc_b64 s[30:31]
    .size \name, . - \name
.endm
