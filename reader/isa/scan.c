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

void isa_scan(const struct isa *isa, struct isa_range *ranges, size_t count)
{
    for (struct isa_range *range = ranges; range < ranges + count; range++) {
        struct isa_decoder decoder = {.isa = isa, .wave64 = range->wave64};
        struct isa_instruction instruction;
        range->usage = (struct isa_usage){0};
        range->decoded = 0;
        while (isa_decode(&decoder, range->code + range->decoded, range->size - range->decoded,
                          &instruction)) {
            isa_usage_add(&range->usage, &instruction);
            range->decoded += instruction.length;
        }
    }
}
