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

struct search {
    const struct elf *elf;
    const struct code_site *site;
    bool has_reload;
    uint64_t lowest_reload;
};

typedef bool instruction_test(const struct isa_instruction *instruction, struct search *search);

static bool uses_register(const struct isa_instruction *instruction, struct search *search)
{
    const struct code_site *site = search->site;
    struct isa_usage usage = {0};
    isa_usage_add(&usage, instruction);
    uint64_t count = site->landmark == LANDMARK_VGPR   ? usage.vgprs
                     : site->landmark == LANDMARK_AGPR ? usage.agprs
                                                       : usage.sgprs;
    return count >= site->figure;
}

/*
 * Whether the instruction is an `op` on the stack, at an address that is the same in every lane
 * and no lower than `floor`. An offset too large for the instruction comes in a register, and
 * counts as UINT64_MAX.
 */
static bool accesses_slot(const struct isa_instruction *instruction, enum isa_op op, uint64_t floor,
                          uint64_t *offset)
{
    enum { STACK_POINTER = 32, FRAME_POINTER = 33 };
    if (instruction->op != op || isa_operand(instruction, ISA_ROLE_VADDR) ||
        !(instruction->traits & (ISA_TRAIT_SCRATCH | ISA_TRAIT_BUFFER)))
        return false;
    const struct isa_operand *constant = isa_operand(instruction, ISA_ROLE_OFFSET);
    const struct isa_operand *base = isa_operand(
        instruction, instruction->traits & ISA_TRAIT_BUFFER ? ISA_ROLE_SOFFSET : ISA_ROLE_SADDR);
    bool is_far = base && base->bank == ISA_BANK_SGPR && base->first != STACK_POINTER &&
                  base->first != FRAME_POINTER;
    *offset = is_far ? UINT64_MAX : constant ? (uint64_t)constant->value : 0;
    return *offset >= floor;
}

static bool notes_reload(const struct isa_instruction *instruction, struct search *search)
{
    uint64_t offset = 0;
    if (accesses_slot(instruction, ISA_OP_LOAD, search->site->figure, &offset)) {
        search->lowest_reload = min_u64(search->lowest_reload, offset);
        search->has_reload = true;
    }
    return false;
}

static bool spills_to_stack(const struct isa_instruction *instruction, struct search *search)
{
    uint64_t offset = 0;
    return accesses_slot(instruction, ISA_OP_STORE, search->lowest_reload, &offset);
}

static bool spills_to_agpr(const struct isa_instruction *instruction, struct search *search)
{
    (void)search;
    const struct isa_operand *to = isa_operand(instruction, ISA_ROLE_DST);
    const struct isa_operand *from = isa_operand(instruction, ISA_ROLE_SRC0);
    return instruction->op == ISA_OP_V_MOV && to && to->bank == ISA_BANK_AGPR && from &&
           from->bank == ISA_BANK_VGPR;
}

static bool spills_to_lane(const struct isa_instruction *instruction, struct search *search)
{
    (void)search;
    return instruction->op == ISA_OP_V_WRITELANE;
}

static uint64_t find_first(struct search *search, instruction_test *test)
{
    const struct code_site *site = search->site;
    const struct processor *processor = target_from_header(&search->elf->header).processor;
    struct isa_decoder decoder = {.isa = processor ? isa_for_processor(processor->name) : NULL,
                                  .wave64 = site->is_wave64};
    struct bytes code = elf_bytes_at(search->elf, site->address);
    size_t size = decoder.isa ? min_u64(code.size, site->size) : 0;
    struct isa_instruction instruction;
    for (size_t at = 0; at < size && isa_decode(&decoder, code.data + at, size - at, &instruction);
         at += instruction.length)
        if (test(&instruction, search))
            return site->address + at;
    return 0;
}

/*
 * Nothing marks a spill. Its slot lies above the function's own variables, and is read back at a
 * constant address, as an array that stayed in memory seldom is. Spare AGPRs serve as slots too.
 */
static uint64_t find_vgpr_spill(struct search *search)
{
    find_first(search, notes_reload);
    return find_first(search, search->has_reload ? spills_to_stack : spills_to_agpr);
}

uint64_t landmark_find(const struct elf *elf, const struct code_site *site)
{
    struct search search = {elf, site, .lowest_reload = UINT64_MAX};
    switch (site->landmark) {
    case LANDMARK_FUNCTION:
    case LANDMARK_INSTRUCTION:
        return site->address;
    case LANDMARK_VGPR_SPILL:
        return find_vgpr_spill(&search);
    case LANDMARK_SGPR_SPILL:
        return find_first(&search, spills_to_lane);
    default:
        return find_first(&search, uses_register);
    }
}
