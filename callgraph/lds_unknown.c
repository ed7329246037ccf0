/* LDS addresses that another compilation chose. spec/lds.md gives the evidence. */
#include <stdlib.h>

#include "base/numbers.h"
#include "callgraph/builder.h"
#include "callgraph/lds.h"
#include "callgraph/link.h"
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

/* The trace that a compiler leaves when it cannot add up a kernel's stack. */
static bool has_open_stack(const struct kernel *kernel)
{
    enum { ASSUMED_STACK_BEFORE_V5 = 16384 };
    const struct figures *granted = &kernel->grant.figures;
    return kernel->object->target.code_object_version >= 5
               ? granted->has_dynamic_stack
               : granted->stack_bytes >= ASSUMED_STACK_BEFORE_V5;
}

/*
 * By node, the kernels with LDS that were compiled with it. A linked file does not say, but a
 * kernel whose stack was added up was compiled with all that it reaches.
 */
static const struct reachers *find_owners(struct builder *builder)
{
    index_list roots = {0};
    FOR_EACH (kernel, builder->unit->kernels)
        if (kernel->node != NO_NODE && has_compiled_lds(kernel->kernel) &&
            !has_open_stack(kernel->kernel))
            *LIST_PUSH(&builder->scratch, roots) = kernel->node;
    return graph_reachers(&builder->unit->arena, &builder->calls->proven->graph, roots);
}

/* Marks the functions that may have variables of their own, not just a caller's pointer. */
static bool mark_member(struct builder *builder, const struct member *member)
{
    const struct code_object *object = member->object;
    struct call_graph *calls = builder->calls;
    bool is_linked = builder->unit->kind == UNIT_LINKED;
    bool tells = is_from_trapping_compiler(object);
    bool file_has_lds = false;
    bool marks_any = false;
    FOR_EACH (kernel, object->kernels)
        file_has_lds = file_has_lds || has_compiled_lds(kernel);
    FOR_EACH (function, object->functions) {
        uint32_t node = member_node(member, function);
        if (function->kernel || !(builder->facts[node] & FACT_FIXED_LDS))
            continue;
        if (is_linked && !calls->lds_owners)
            calls->lds_owners = find_owners(builder);
        bool has_owner = is_linked ? calls->lds_owners[node].count > 0 : file_has_lds;
        if (tells && !has_owner && !traps(object, function))
            continue;
        calls->possible->own_facts[node] |= FACT_OWN_LDS;
        calls->possible->facts[node] |= FACT_OWN_LDS;
        marks_any = true;
    }
    return marks_any;
}

void builder_mark_own_lds(struct builder *builder)
{
    if (!has_several_compilations(builder->unit))
        return;
    bool marks_any = false;
    FOR_EACH (member, builder->unit->members)
        marks_any |= mark_member(builder, member);
    if (marks_any)
        graph_gather_bits(&builder->calls->possible->components, builder->calls->possible->facts);
}

static bool has_unseen_callee(const struct unit_kernel *kernel)
{
    uint32_t other_causes = FACT_RECURSION | FACT_INDIRECT_CALL | TRAIT_DYNAMIC_ALLOCATION;
    return has_open_stack(kernel->kernel) && !(kernel->needs.facts[AT_MOST] & other_causes);
}

static bool is_compiled_with(const struct unit *unit, const struct unit_kernel *kernel,
                             uint32_t callee)
{
    const struct reachers *owners = &unit->calls->lds_owners[callee];
    return owners->count &&
           note_of(unit->nodes.items[owners->roots[0]].function->kernel) == note_of(kernel->kernel);
}

const struct path *lds_find_unknown(struct unit *unit, const struct unit_kernel *kernel)
{
    if (!(kernel->needs.facts[AT_MOST] & FACT_OWN_LDS))
        return NULL;
    if (unit->kind != UNIT_LINKED)
        return witness_foreign_callee(unit, kernel, AT_MOST, FACT_OWN_LDS);
    /* A link keeps each file's code together, so another file's is the first or the last. */
    for (unsigned is_last = 0; is_last < 2 && has_unseen_callee(kernel); is_last++) {
        const struct path *path =
            witness_outermost_callee(unit, kernel, AT_MOST, FACT_OWN_LDS, is_last);
        if (path && !is_compiled_with(unit, kernel, path_end(path)->node))
            return path;
    }
    return NULL;
}
