/* From the records of .amdgpu.info to function summaries. */
#include "reader/code_object.h"
#include "reader/info.h"

/* The records from one FUNC up to the next. */
struct scope {
    struct summary summary;
    uint32_t flags;
    unsigned kinds; /* a bit for each kind that it holds */
    bool is_damaged;
};

static void add_record(struct scope *scope, const struct info_record *record, struct arena *arena)
{
    struct summary *summary = &scope->summary;
    switch (record->kind) {
    case INFO_FLAGS:
        scope->flags |= record->number;
        break;
    case INFO_NUM_SGPR:
        summary->sgprs = record->number;
        break;
    case INFO_NUM_VGPR:
        summary->vgprs = record->number;
        break;
    case INFO_NUM_AGPR:
        summary->agprs = record->number;
        break;
    case INFO_PRIVATE_SEGMENT_SIZE:
        summary->frame_bytes = record->number;
        break;
    case INFO_USE:
        *LIST_PUSH(arena, summary->uses) = record->symbol;
        break;
    case INFO_CALL:
        *LIST_PUSH(arena, summary->calls) = (struct call){.callee = record->symbol};
        break;
    case INFO_INDIRECT_CALL:
        *LIST_PUSH(arena, summary->indirect_calls) =
            (struct indirect_call){.type_id = record->type_id};
        break;
    case INFO_OCCUPANCY:
        summary->occupancy = record->number;
        break;
    case INFO_WAVE_SIZE:
        summary->wave_size = record->number;
        break;
    default:
        return;
    }
    scope->kinds |= 1U << record->kind;
}

/*
 * clang 23 writes none of the proposed flags, so a clear bit says nothing. A producer that
 * writes them also writes an occupancy record, and then a clear bit has a meaning.
 */
static void apply_flags(struct scope *scope)
{
    struct summary *summary = &scope->summary;
    bool has_proposed_flags = scope->kinds & 1U << INFO_OCCUPANCY;
    summary->traits |= scope->flags & INFO_FLAG_VCC ? TRAIT_VCC : 0;
    summary->traits |= scope->flags & INFO_FLAG_FLAT_SCRATCH ? TRAIT_FLAT_SCRATCH : 0;
    summary->traits |= scope->flags & INFO_FLAG_DYNAMIC_STACK ? TRAIT_DYNAMIC_ALLOCATION : 0;
    if (scope->flags & INFO_FLAG_FULL_SIMD)
        summary->mode = MODE_FULL_SIMD;
    else if (has_proposed_flags)
        summary->mode = MODE_CU;
    if (!summary->wave_size && (scope->flags & INFO_FLAG_WAVE32))
        summary->wave_size = 32;
    else if (!summary->wave_size && has_proposed_flags)
        summary->wave_size = 64;
}

static void finish_summary(struct scope *scope)
{
    struct summary *summary = &scope->summary;
    summary->evidence = EVIDENCE_INFO;
    apply_flags(scope);
    if (summary->frame_bytes)
        summary->traits |= TRAIT_TOUCHES_STACK;
    if (scope->is_damaged)
        summary->traits |= TRAIT_UNREAD;
    if (scope->is_damaged && !(scope->kinds & 1U << INFO_PRIVATE_SEGMENT_SIZE))
        summary->traits |= TRAIT_UNKNOWN_FRAME;
}

/* Returns the first record after the scope that `owner` opens. */
static const struct info_record *apply_scope(struct code_object *object,
                                             const struct info_record *owner)
{
    const struct info_record *end = object->info.items + object->info.count;
    const struct info_record *record = owner + 1;
    struct scope scope = {0};
    for (; record < end && record->kind != INFO_FUNC; record++) {
        if (record->is_damaged)
            scope.is_damaged = true;
        else if (record->kind == INFO_TYPEID)
            *LIST_PUSH(&object->arena, object->taken) =
                (struct taken_address){owner->symbol, record->type_id};
        else
            add_record(&scope, record, &object->arena);
    }
    /* A scope with nothing but a type id is a declaration, not a function that uses nothing. */
    struct function *function = scope.kinds ? function_at(object, owner->symbol.address) : NULL;
    if (function && !function->recorded && function->address == owner->symbol.address) {
        finish_summary(&scope);
        struct summary *summary = ARENA_NEW(&object->arena, struct summary, 1);
        *summary = scope.summary;
        function->recorded = summary;
    }
    return record;
}

void info_apply(struct code_object *object)
{
    for (size_t i = 0; i < object->info.count;) {
        const struct info_record *record = &object->info.items[i];
        bool opens_scope = record->kind == INFO_FUNC && !record->is_damaged;
        i = opens_scope ? (size_t)(apply_scope(object, record) - object->info.items) : i + 1;
    }
}
