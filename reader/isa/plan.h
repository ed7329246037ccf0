/*
 * A family's tables, laid out for the scan: the same tree, with no tests along the way, and the
 * same forms, with their operands side by side in lanes.
 *
 * A plan is an array of 32-bit steps. A step's upper half is an index in the plan, and its lower
 * half a bit_field() of the instruction, to be added to that index. The root's children come first.
 * A step with no field has arrived: its index is that of a form, whose first word repeats the step,
 * so a walk may take more steps than it needs.
 *
 * Ownership: a plan is built on first use, and lives as long as the process.
 */
#ifndef WAVECHECK_READER_ISA_PLAN_H
#define WAVECHECK_READER_ISA_PLAN_H

#include <stdbool.h>
#include <stdint.h>

#include "reader/isa/lanes.h"
#include "reader/isa/table.h"

enum {
    PLAN_ROOT_SHIFT = 23,
    PLAN_INDEX_SHIFT = 16,
    PLAN_FOR_DECODER = 1, /* a step's lower half at a form that lanes cannot read, or unknown one */
    PLAN_MAX_LENGTH = 16, /* of an instruction that lanes can read */
    PLAN_FIELD_SHIFT = 7,
};

/*
 * An instruction reads as lanes that each hold the code of an operand's last register, plus
 * PLAN_AGPR in the fields that name AGPRs. The last lane holds its traits.
 */
enum { PLAN_AGPR = 0x200, PLAN_TRAITS_LANE = LANE_COUNT - 1 };

/* The lanes of no operands: EXEC is in no bank that is counted. */
#define PLAN_NO_OPERANDS ((lanes){1, 1, 1, 1, 1, 1, 1, 0} * (uint16_t)ISA_CODE_EXEC_LO)

struct plan_form {
    uint32_t step;
    uint16_t lengths[2]; /* if no field asks for a literal, and if one does */
    /* Of the fields that can ask: the code that does, their lowest bits and their highest. */
    uint64_t literal_codes, low_bits, high_bits;

    lanes bytes;      /* the two bytes of the instruction that hold the field */
    lanes multiplier; /* moves the field, scaled, to PLAN_FIELD_SHIFT */
    lanes mask;
    lanes addend; /* the bias, and the width less one */
};

/* NULL if memory is short. Thread-safe. */
const uint32_t *plan_get(const struct isa *isa, bool wave64);

#endif
