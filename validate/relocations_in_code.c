/* Relocations of instructions: where they may stand, and how halves pair. */
#include "base/numbers.h"
#include "reader/isa/decode.h"
#include "validate/relocation_walk.h"

enum { WORD = 4, LONGEST_BEFORE_LITERAL = 12, KNOWN_WORDS = 64 };

struct code_walk {
    const struct isa *isa;
    struct bytes code;
    /* One-word instructions that take a literal. A few of them precede nearly every field. */
    uint32_t known[KNOWN_WORDS];
    const struct function *function; /* the last one whose straight run was measured */
    uint64_t straight_end;
};

static bool decode_at(const struct code_walk *code, uint64_t offset,
                      struct isa_instruction *instruction)
{
    struct isa_decoder decoder = {.isa = code->isa};
    return isa_decode(&decoder, code->code.data + offset, code->code.size - offset, instruction);
}

/* Reads backwards from the field, so that no function needs a second pass. */
static bool is_literal(struct code_walk *code, uint64_t offset, unsigned width)
{
    if (offset < WORD || offset % WORD)
        return false;
    uint32_t before = (uint32_t)load_le(code->code.data + offset - WORD, WORD);
    uint32_t *known = &code->known[(before * 0x9e3779b1U >> 16) % KNOWN_WORDS];
    if (width == WORD && before && *known == before)
        return true;
    for (unsigned back = WORD; back <= min_u64(offset, LONGEST_BEFORE_LITERAL); back += WORD) {
        struct isa_instruction instruction;
        if (!decode_at(code, offset - back, &instruction) || !instruction.literal_size ||
            back < instruction.literal_offset || back + width > instruction.length)
            continue;
        if (back == WORD)
            *known = before;
        return true;
    }
    return false;
}

static bool is_branch(const struct code_walk *code, uint64_t offset)
{
    struct isa_instruction instruction;
    return offset % WORD == 0 && decode_at(code, offset, &instruction) &&
           (instruction.op == ISA_OP_BRANCH || instruction.op == ISA_OP_COND_BRANCH ||
            instruction.op == ISA_OP_CALL);
}

/* Where execution from `offset` first stops falling through. Data may follow that. */
static uint64_t end_of_straight_run(const struct code_walk *code, uint64_t offset, uint64_t end)
{
    struct isa_instruction instruction;
    while (offset < end && decode_at(code, offset, &instruction)) {
        offset += instruction.length;
        if (instruction.op == ISA_OP_END || instruction.op == ISA_OP_BRANCH ||
            (instruction.traits & ISA_TRAIT_SET_PC))
            break;
    }
    return offset;
}

/* An assembler leaves zeros in a field of data, unless the field holds the addend. */
static bool may_be_data(const struct relocation_walk *walk, struct code_walk *code,
                        const struct relocation *relocation, unsigned width)
{
    const struct function *function = function_at(walk->member->object, relocation->address);
    uint64_t offset = relocation->address - walk->section->address;
    if (!function || function->section != walk->section)
        return true;
    if (relocation->table->type == SHT_RELA && load_le(code->code.data + offset, width))
        return false;
    if (function != code->function) {
        uint64_t start = function->address - walk->section->address;
        code->function = function;
        code->straight_end = end_of_straight_run(code, start, start + function->size);
    }
    return offset >= code->straight_end;
}

void relocations_in_instructions(struct relocation_walk *walk)
{
    const struct processor *processor = walk->member->object->target.processor;
    struct code_walk code = {.isa = processor ? isa_for_processor(processor->name) : NULL,
                             .code = walk->section->bytes};
    if (!code.isa)
        return;
    FOR_EACH (relocation, walk->relocations) {
        const struct relocation_type *type = &relocation_types[relocation->type];
        uint64_t offset = relocation->address - walk->section->address;
        bool wants_branch = type->formula == FORMULA_BRANCH;
        if (type->width == 0 ||
            (wants_branch ? is_branch(&code, offset) : is_literal(&code, offset, type->width)) ||
            may_be_data(walk, &code, relocation, type->width))
            continue;
        relocation_report(walk, RULE_RELOCATION_IN_INSTRUCTION, relocation,
                          "write the symbol as the instruction's operand, not with .reloc",
                          "overwrites bits of an instruction in '%s' that are not %s",
                          function_at(walk->member->object, relocation->address)->name,
                          wants_branch ? "a branch's offset" : "its literal");
    }
}

static const struct relocation_type *type_of(const struct relocation *relocation)
{
    return &relocation_types[relocation->type];
}

static bool is_half_of_distance(const struct relocation *relocation)
{
    return type_of(relocation)->part != PART_WHOLE &&
           type_of(relocation)->formula != FORMULA_ABSOLUTE;
}

/* Each half is counted from its own field, so the addends differ as the places do. */
static int64_t matching_addend(const struct relocation_walk *walk, const struct relocation *low,
                               const struct relocation *high)
{
    return (int64_t)((uint64_t)relocation_addend(walk->section, low) + high->address -
                     low->address);
}

static bool are_pair(const struct relocation_walk *walk, const struct relocation *low,
                     const struct relocation *high)
{
    if (type_of(low)->part != PART_LOW || type_of(high)->part != PART_HIGH ||
        type_of(low)->formula != type_of(high)->formula || low->symbol != high->symbol)
        return false;
    /* GCC gives both halves one addend. Only a target within the sequence itself would suffer. */
    int64_t addend = relocation_addend(walk->section, high);
    return addend == matching_addend(walk, low, high) ||
           addend == relocation_addend(walk->section, low);
}

/* Compilers keep the halves together, but assembly may interleave several pairs. */
static bool has_other_half(const struct relocation_walk *walk, size_t index)
{
    enum { FURTHEST = 32 };
    const struct relocation *all = walk->relocations.items;
    for (size_t i = index - min_u64(index, FURTHEST);
         i < walk->relocations.count && i <= index + FURTHEST; i++) {
        const struct relocation *low = &all[type_of(&all[index])->part == PART_LOW ? index : i];
        const struct relocation *high = low == &all[i] ? &all[index] : &all[i];
        /* Equal addends say nothing of distance, so they pair only with a neighbour. */
        if (are_pair(walk, low, high) &&
            (high == low + 1 ||
             relocation_addend(walk->section, high) == matching_addend(walk, low, high)))
            return true;
    }
    return false;
}

static void report_mismatch(struct relocation_walk *walk, const struct relocation *low,
                            const struct relocation *high)
{
    static const char fix[] = "name one symbol in both, as in f@rel32@lo+4 and f@rel32@hi+12";
    if (low->symbol != high->symbol || type_of(low)->formula != type_of(high)->formula)
        relocation_report(walk, RULE_RELOCATION_PAIR_MISMATCH, high, fix,
                          "follows a low half that is %s against '%s'", type_of(low)->name,
                          low->symbol ? low->symbol->name : "");
    else
        relocation_report(walk, RULE_RELOCATION_PAIR_MISMATCH, high, fix,
                          "has the addend %" PRId64 ", but its low half calls for %" PRId64,
                          relocation_addend(walk->section, high), matching_addend(walk, low, high));
}

void relocations_in_pairs(struct relocation_walk *walk)
{
    for (size_t i = 0; i < walk->relocations.count; i++) {
        const struct relocation *half = &walk->relocations.items[i];
        const struct relocation *next = half + 1;
        bool has_next = i + 1 < walk->relocations.count;
        if (has_next && are_pair(walk, half, next)) {
            i++;
            continue;
        }
        if (!is_half_of_distance(half) || has_other_half(walk, i))
            continue;
        bool is_low = type_of(half)->part == PART_LOW;
        if (is_low && has_next && type_of(next)->part == PART_HIGH && !has_other_half(walk, i + 1))
            report_mismatch(walk, half, &walk->relocations.items[++i]);
        else
            relocation_report(walk, RULE_RELOCATION_UNPAIRED, half,
                              "relocate both halves, as in f@rel32@lo+4 and f@rel32@hi+12",
                              "has no %s half", is_low ? "high" : "low");
    }
}
