/* LDS addresses that another compilation chose. spec/lds.md gives the evidence. */
#include <stdlib.h>

#include "base/numbers.h"
#include "callgraph/builder.h"
#include "callgraph/lds.h"
#include "callgraph/witness.h"
#include "reader/isa/scan.h"

bool lds_is_dynamic_in(const struct kernel *kernel)
{
    if (!kernel->metadata)
        return false;
    FOR_EACH (argument, kernel->metadata->arguments->all)
        if (bytes_equal(argument->values[ARGUMENT_VALUE_KIND].bytes,
                        BYTES_LITERAL("hidden_dynamic_lds_size")))
            return true;
    return false;
}

static bool has_compiled_lds(const struct kernel *kernel)
{
    return kernel->grant.figures.lds_bytes || lds_is_dynamic_in(kernel);
}

static const struct note *note_of(const struct kernel *kernel)
{
    return kernel->metadata ? kernel->metadata->note : NULL;
}

static bool has_several_compilations(const struct unit *unit)
{
    return unit->members.count > 1 ||
           (unit->kind == UNIT_LINKED && unit->members.items[0].object->metadata.notes.count > 1);
}

/* From 19 on, clang traps in a function whose variables no kernel of its file accounts for. */
static bool is_from_trapping_compiler(const struct code_object *object)
{
    static const char mark[] = "clang version ";
    const struct section *comment = elf_section_named(&object->elf, ".comment");
    const uint8_t *found =
        comment && comment->bytes.size
            ? memmem(comment->bytes.data, comment->bytes.size, mark, strlen(mark))
            : NULL;
    if (!found)
        return false;
    struct bytes rest =
        bytes_from(comment->bytes, (size_t)(found - comment->bytes.data) + strlen(mark));
    char major[4] = {0};
    memcpy(major, rest.data, min_u64(rest.size, sizeof major - 1));
    return strtol(major, NULL, 10) >= 19;
}

static bool traps(const struct code_object *object, const struct function *function)
{
    const struct processor *processor = object->target.processor;
    const struct isa *isa = processor ? isa_for_processor(processor->name) : NULL;
    struct isa_range range = {.code = elf_bytes_at(&object->elf, function->address).data,
                              .size = function->size};
    if (isa && range.code)
        isa_scan(isa, &range, 1);
    return range.usage.traits & ISA_TRAIT_TRAP;
}

/* Marks the functions that may have variables of their own, not just a caller's pointer. */
static void mark_member(struct builder *builder, const struct member *member)
{
    const struct code_object *object = member->object;
    bool is_linked = builder->unit->kind == UNIT_LINKED;
    bool tells = is_from_trapping_compiler(object);
    bool file_has_lds = false;
    FOR_EACH (kernel, object->kernels)
        file_has_lds = file_has_lds || (!is_linked && has_compiled_lds(kernel));
    /* In a linked file, a function stands before the kernels that it was compiled with. */
    const struct note *file = NULL;
    for (size_t i = object->functions.count; i--;) {
        const struct function *function = &object->functions.items[i];
        uint32_t *facts = &builder->facts[member->first_node + i];
        if (function->kernel && is_linked) {
            file_has_lds = (file_has_lds && file == note_of(function->kernel)) ||
                           has_compiled_lds(function->kernel);
            file = note_of(function->kernel);
        } else if (!function->kernel && (*facts & FACT_FIXED_LDS) &&
                   (!tells || file_has_lds || traps(object, function))) {
            *facts |= FACT_OWN_LDS;
        }
    }
}

void builder_mark_own_lds(struct builder *builder)
{
    if (has_several_compilations(builder->unit))
        FOR_EACH (member, builder->unit->members)
            mark_member(builder, member);
}

/* The trace that a compiler leaves of a callee that it could not see. */
static bool has_unseen_callee(const struct unit_kernel *kernel)
{
    enum { ASSUMED_STACK_BEFORE_V5 = 16384 };
    const struct figures *granted = &kernel->kernel->grant.figures;
    if (kernel->needs.facts[AT_MOST] &
        (FACT_RECURSION | FACT_INDIRECT_CALL | TRAIT_DYNAMIC_ALLOCATION))
        return false;
    return kernel->member->object->target.code_object_version >= 5
               ? granted->has_dynamic_stack
               : granted->stack_bytes >= ASSUMED_STACK_BEFORE_V5;
}

/* A link keeps each file's code together, and clang writes a callee before its caller. */
static bool is_from_other_file(const struct unit *unit, const struct unit_kernel *kernel,
                               uint32_t callee)
{
    enum { FURTHEST = 4096 };
    for (uint32_t node = callee; node < kernel->node && node - callee < FURTHEST; node++) {
        const struct kernel *between = unit->nodes.items[node].function->kernel;
        if (between && note_of(between) != note_of(kernel->kernel))
            return true;
    }
    return callee > kernel->node || !has_compiled_lds(kernel->kernel);
}

const struct path *lds_find_unknown(struct unit *unit, const struct unit_kernel *kernel)
{
    if (!(kernel->needs.facts[AT_MOST] & FACT_OWN_LDS))
        return NULL;
    if (unit->kind != UNIT_LINKED)
        return witness_foreign_callee(unit, kernel, AT_MOST, FACT_OWN_LDS);
    for (unsigned is_last = 0; is_last < 2 && has_unseen_callee(kernel); is_last++) {
        const struct path *path =
            witness_outermost_callee(unit, kernel, AT_MOST, FACT_OWN_LDS, is_last);
        uint32_t callee = path ? path_end(path)->node : NO_NODE;
        if (path && (is_from_other_file(unit, kernel, callee) ||
                     traps(kernel->member->object, unit->nodes.items[callee].function)))
            return path;
    }
    return NULL;
}
