/* What the scan must find, said of one decoded instruction. */
#include "reader/isa/scan.h"

static void raise_count(uint16_t *count, const struct isa_operand *operand)
{
    if (*count < operand->first + operand->count)
        *count = (uint16_t)(operand->first + operand->count);
}

void isa_usage_add(struct isa_usage *usage, const struct isa_instruction *instruction)
{
    usage->traits |= instruction->traits;
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const struct isa_operand *operand = &instruction->operands[i];
        if (operand->bank == ISA_BANK_VGPR)
            raise_count(&usage->vgprs, operand);
        else if (operand->bank == ISA_BANK_AGPR)
            raise_count(&usage->agprs, operand);
        else if (operand->bank == ISA_BANK_SGPR)
            raise_count(&usage->sgprs, operand);
        usage->vcc |= operand->bank == ISA_BANK_VCC;
        usage->flat_scratch |= operand->bank == ISA_BANK_FLAT_SCRATCH;
    }
}
