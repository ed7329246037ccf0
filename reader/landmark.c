#include "reader/landmark.h"

#include "base/numbers.h"
#include "reader/isa/scan.h"

struct code_site site_of_function(const struct code_object *object, uint64_t address)
{
    return (struct code_site){object->image, address, .landmark = LANDMARK_FUNCTION};
}

struct code_site site_of_instruction(const struct code_object *object, uint64_t address)
{
    return (struct code_site){address ? object->image : NULL, address,
                              .landmark = LANDMARK_INSTRUCTION};
}

struct code_site site_in_function(const struct code_object *object, const struct function *function,
                                  enum landmark landmark, uint64_t figure)
{
    unsigned wave_size =
        function->kernel ? function->kernel->grant.wave_size : function->summary->wave_size;
    const struct hardware *hardware = target_hardware(&object->target);
    bool is_wave64 = hardware && hardware_wave_size(hardware, wave_size) == 64;
    return (struct code_site){object->image, function->address, function->size,
                              figure,        landmark,          is_wave64};
}

typedef bool instruction_test(const struct isa_instruction *instruction,
                              const struct code_site *site);

static bool uses_register(const struct isa_instruction *instruction, const struct code_site *site)
{
    struct isa_usage usage = {0};
    isa_usage_add(&usage, instruction);
    uint64_t count = site->landmark == LANDMARK_VGPR   ? usage.vgprs
                     : site->landmark == LANDMARK_AGPR ? usage.agprs
                                                       : usage.sgprs;
    return count >= site->figure;
}

/*
 * Nothing marks a spill. It is a store to the stack whose address is the same in every lane, and
 * its slot lies above the function's own variables. An offset too large for the instruction
 * comes in a register.
 */
static bool spills_to_stack(const struct isa_instruction *instruction, const struct code_site *site)
{
    if (instruction->op != ISA_OP_STORE || isa_operand(instruction, ISA_ROLE_VADDR) ||
        !(instruction->traits & (ISA_TRAIT_SCRATCH | ISA_TRAIT_BUFFER)))
        return false;
    const struct isa_operand *offset = isa_operand(instruction, ISA_ROLE_OFFSET);
    const struct isa_operand *base = isa_operand(
        instruction, instruction->traits & ISA_TRAIT_BUFFER ? ISA_ROLE_SOFFSET : ISA_ROLE_SADDR);
    enum { STACK_POINTER = 32, FRAME_POINTER = 33 };
    if (base && base->bank == ISA_BANK_SGPR && base->first != STACK_POINTER &&
        base->first != FRAME_POINTER)
        return true;
    return (uint64_t)(offset ? offset->value : 0) >= site->figure;
}

static bool spills_to_agpr(const struct isa_instruction *instruction, const struct code_site *site)
{
    (void)site;
    const struct isa_operand *to = isa_operand(instruction, ISA_ROLE_DST);
    const struct isa_operand *from = isa_operand(instruction, ISA_ROLE_SRC0);
    return instruction->op == ISA_OP_V_MOV && to && to->bank == ISA_BANK_AGPR && from &&
           from->bank == ISA_BANK_VGPR;
}

static bool spills_to_lane(const struct isa_instruction *instruction, const struct code_site *site)
{
    (void)site;
    return instruction->op == ISA_OP_V_WRITELANE;
}

static uint64_t find_first(const struct elf *elf, const struct code_site *site,
                           instruction_test *test)
{
    const struct processor *processor = target_from_header(&elf->header).processor;
    struct isa_decoder decoder = {.isa = processor ? isa_for_processor(processor->name) : NULL,
                                  .wave64 = site->is_wave64};
    struct bytes code = elf_bytes_at(elf, site->address);
    size_t size = decoder.isa ? min_u64(code.size, site->size) : 0;
    struct isa_instruction instruction;
    for (size_t at = 0; at < size && isa_decode(&decoder, code.data + at, size - at, &instruction);
         at += instruction.length)
        if (test(&instruction, site))
            return site->address + at;
    return 0;
}

uint64_t landmark_find(const struct elf *elf, const struct code_site *site)
{
    switch (site->landmark) {
    case LANDMARK_FUNCTION:
    case LANDMARK_INSTRUCTION:
        return site->address;
    case LANDMARK_VGPR_SPILL: {
        uint64_t address = find_first(elf, site, spills_to_stack);
        return address ? address : find_first(elf, site, spills_to_agpr);
    }
    case LANDMARK_SGPR_SPILL:
        return find_first(elf, site, spills_to_lane);
    default:
        return site->figure ? find_first(elf, site, uses_register) : 0;
    }
}
