/*
 * Decodes one machine instruction into its length, operands and meaning. Formats no text.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "reader/isa/isa.h"

enum isa_bank {
    ISA_BANK_VGPR,
    ISA_BANK_AGPR,
    ISA_BANK_SGPR,
    ISA_BANK_VCC,
    ISA_BANK_FLAT_SCRATCH,
    ISA_BANK_EXEC,
    ISA_BANK_OTHER,    /* m0, trap temporaries, apertures, condition bits, reserved codes */
    ISA_BANK_CONSTANT, /* an inline constant, a literal, an immediate field, or null (0) */
};

enum isa_role {
    ISA_ROLE_DST,
    ISA_ROLE_SRC0,
    ISA_ROLE_SRC1,
    ISA_ROLE_SRC2,
    ISA_ROLE_DATA,    /* what a store or an atomic sends; what a load fills is ISA_ROLE_DST */
    ISA_ROLE_VADDR,   /* absent when the instruction says "off" */
    ISA_ROLE_SADDR,   /* the scalar base of a scalar, global or scratch access; likewise */
    ISA_ROLE_SRSRC,   /* a buffer or image descriptor */
    ISA_ROLE_SOFFSET, /* a register or a constant */
    ISA_ROLE_OFFSET,  /* of a scalar, flat or buffer access, in bytes; of a branch, in words */
    ISA_ROLE_OTHER,   /* carry-out, implicit VCC, sampler, the second half of a dual issue */
};

enum isa_access { ISA_READ = 1, ISA_WRITE = 2 };

enum { ISA_SCALAR_CODES = 128, ISA_VCC_LO = 106 };

struct isa_operand {
    /* A constant's value. Integers are sign-extended, but a 32-bit literal is zero-extended. */
    int64_t value;
    /* The first register. Scalar registers of every bank share one numbering, in which those
     * that can be written lie below ISA_SCALAR_CODES. */
    uint16_t first;
    uint8_t count;  /* in 32-bit registers */
    uint8_t bank;   /* enum isa_bank */
    uint8_t role;   /* enum isa_role */
    uint8_t access; /* enum isa_access bits */
};

enum isa_op {
    ISA_OP_OTHER,
    ISA_OP_NOP,
    ISA_OP_CODE_END,

    /* Control flow. Those marked * set the instruction's `target`. */
    ISA_OP_BRANCH,      /* * */
    ISA_OP_COND_BRANCH, /* * */
    ISA_OP_CALL,        /* * s_call: DST = return address */
    ISA_OP_END,
    ISA_OP_TRAP,    /* SRC0 = trap number */
    ISA_OP_GET_PC,  /* DST = address of the next instruction */
    ISA_OP_SET_PC,  /* jumps to SRC0 */
    ISA_OP_SWAP_PC, /* calls SRC0; DST = return address */
    ISA_OP_ADD_PC,  /* jumps to the next instruction + SRC0; * if that is a constant */
    ISA_OP_JUMP,    /* any other jump through registers: s_rfe, s_cbranch_g_fork, _join */

    /* Scalar arithmetic: DST = SRC0 op SRC1. DST's count tells 32 bits from 64. */
    ISA_OP_S_MOV, /* also s_movk */
    ISA_OP_S_ADD, /* u32, i32, nc_u64; also s_addk, whose SRC0 is its DST */
    ISA_OP_S_ADDC,
    ISA_OP_S_SUB,
    ISA_OP_S_SUBB,
    ISA_OP_S_MUL, /* also s_mulk, like s_addk */
    ISA_OP_S_AND,
    ISA_OP_S_OR,
    ISA_OP_S_LSHL,
    ISA_OP_S_LSHR,
    ISA_OP_S_SEXT_I16,
    ISA_OP_S_CSELECT,

    /* Moves that involve vector registers. */
    ISA_OP_V_MOV,           /* DST = SRC0: v_mov (not DPP or SDWA) and the v_accvgpr moves */
    ISA_OP_V_WRITELANE,     /* lane SRC1 of DST = SRC0 */
    ISA_OP_V_READLANE,      /* DST = lane SRC1 of SRC0 */
    ISA_OP_V_READFIRSTLANE, /* DST = SRC0 */

    /* Memory. These set `access_bytes`; for vector accesses, the traits tell the kind. */
    ISA_OP_S_LOAD, /* s_load: DST = memory at SADDR + SOFFSET + OFFSET */
    ISA_OP_LOAD,   /* a flat, global, scratch or buffer load, or s_scratch_load */
    ISA_OP_STORE,
    ISA_OP_ATOMIC,

    /* Modes. */
    ISA_OP_SET_VGPR_MSB, /* SRC0 = the new mode */
    ISA_OP_SETREG,       /* SRC0 = the value; SRC1 = the hardware register and its bits */
};

enum { ISA_MAX_OPERANDS = 16, ISA_MAX_LENGTH = 20 };

struct isa_instruction {
    int64_t target;         /* where a branch lands, in bytes from this instruction's start */
    uint16_t traits;        /* enum isa_trait bits */
    uint8_t op;             /* enum isa_op */
    uint8_t length;         /* in bytes, with any literal */
    uint8_t literal_offset; /* where a relocation would patch the literal; 0 if there is none */
    uint8_t literal_size;   /* 0, 4 or 8 */
    uint8_t access_bytes;   /* per lane; 0 if the encoding does not tell */
    uint8_t operand_count;
    struct isa_operand operands[ISA_MAX_OPERANDS]; /* implicit VCC is among them */
};

/* Start each function with { .isa = ..., .wave64 = ... }, and decode in address order. */
struct isa_decoder {
    const struct isa *isa;
    bool wave64;
    uint8_t vgpr_msb; /* gfx1250's high-VGPR mode: tracked here, and applied to operands */
};

/*
 * Decodes the instruction at `code`, which may be unaligned, reading at most `size` bytes.
 * Returns false if it is unknown or cut short.
 */
bool isa_decode(struct isa_decoder *decoder, const uint8_t *code, size_t size,
                struct isa_instruction *instruction);

/* The first operand with this role, or NULL. */
static inline const struct isa_operand *isa_operand(const struct isa_instruction *instruction,
                                                    enum isa_role role)
{
    for (unsigned i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].role == role)
            return &instruction->operands[i];
    return NULL;
}
