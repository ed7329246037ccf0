#include "reader/isa/plan.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    ROOT_STEPS = 1 << (32 - PLAN_ROOT_SHIFT),
    FORM_STEPS = sizeof(struct plan_form) / sizeof(uint32_t),
    CACHE_LINE = 64,
};

/* Returns false if the field is out of a lane's reach. */
static bool fill_lane(struct plan_form *form, unsigned lane, const struct isa_field *field,
                      unsigned width)
{
    unsigned byte = field->position / 8;
    if (lane == PLAN_TRAITS_LANE || width == 0 || byte + 1 >= LANE_BYTES)
        return false;
    unsigned shift = PLAN_FIELD_SHIFT - field->position % 8 + field->scale;
    unsigned bank = field->kind == ISA_FIELD_AGPR ? PLAN_AGPR : 0;
    form->bytes[lane] = (uint16_t)(byte | (byte + 1) << 8);
    form->multiplier[lane] = (uint16_t)(1U << shift);
    form->mask[lane] = (uint16_t)(((1U << field->bits) - 1) << field->scale);
    form->addend[lane] = (uint16_t)(bank + field->bias + width - 1);
    return true;
}

/* Returns false if the field can ask for a literal, but lies beyond the 64 bits that are tested. */
static bool watch_for_literal(struct plan_form *form, const struct isa_field *field)
{
    if (field->bias >= ISA_CODE_FIRST_VECTOR || field->bits < 8)
        return true;
    if (field->position + field->bits > 64)
        return false;
    form->literal_codes |= (uint64_t)ISA_CODE_LITERAL32 << field->position;
    form->low_bits |= 1ULL << field->position;
    form->high_bits |= 1ULL << (field->position + field->bits - 1);
    return true;
}

/* Returns false if only the decoder can read the form. */
static bool fill_form(struct plan_form *form, const struct isa *isa, const struct isa_form *source,
                      bool wave64)
{
    *form = (struct plan_form){.lengths = {source->length, (uint16_t)(source->length + 4)},
                               .addend = PLAN_NO_OPERANDS};
    form->addend[PLAN_TRAITS_LANE] = source->traits;
    unsigned lane = 0;
    for (unsigned i = 0; i < source->operand_count; i++) {
        const struct isa_field *field = isa_form_field(isa, source, i);
        if (field->kind == ISA_FIELD_SIGNED || field->kind == ISA_FIELD_UNSIGNED)
            continue;
        if (field->bias == ISA_CODE_LITERAL32)
            form->lengths[0] = form->lengths[1];
        else if (field->bias == ISA_CODE_LITERAL64 || !watch_for_literal(form, field) ||
                 !fill_lane(form, lane++, field, field->widths[wave64]))
            return false;
    }
    return source->length > 0 && form->lengths[1] <= PLAN_MAX_LENGTH &&
           !(source->traits & ISA_TRAIT_VGPR_MSB);
}

static size_t form_index(size_t form)
{
    return ROOT_STEPS + form * FORM_STEPS;
}

/* The other nodes' children follow the forms. */
static uint32_t step_for(const uint32_t *plan, const struct isa *isa, unsigned entry)
{
    if (!(entry & ISA_ENTRY_NODE))
        return plan[form_index(entry)];
    const struct isa_node *node = &isa->nodes[entry - ISA_ENTRY_NODE];
    if (node->position + node->bits > 64)
        return plan[form_index(0)]; /* left to the decoder, like an unknown instruction */
    size_t index = form_index(isa->form_count) + node->first_child;
    return (uint32_t)(index << PLAN_INDEX_SHIFT | (unsigned)node->bits << 8 | node->position);
}

static uint32_t *plan_build(const struct isa *isa, bool wave64)
{
    /* The root is the last node, so its children are the last. */
    const struct isa_node *root = &isa->nodes[isa->root - ISA_ENTRY_NODE];
    size_t steps = form_index(isa->form_count) + root->first_child;
    assert(root->position == PLAN_ROOT_SHIFT && steps <= 1 << PLAN_INDEX_SHIFT);
    size_t lines = steps * sizeof(uint32_t) / CACHE_LINE + 1;
    uint32_t *plan = aligned_alloc(CACHE_LINE, lines * CACHE_LINE);
    if (!plan)
        return NULL;

    for (size_t i = 0; i < isa->form_count; i++) {
        struct plan_form *form = (void *)&plan[form_index(i)];
        bool readable = fill_form(form, isa, &isa->forms[i], wave64);
        form->step =
            (uint32_t)form_index(i) << PLAN_INDEX_SHIFT | (readable ? 0 : PLAN_FOR_DECODER);
    }
    for (size_t i = 0; i < root->first_child; i++)
        plan[form_index(isa->form_count) + i] = step_for(plan, isa, isa->children[i]);
    for (size_t i = 0; i < ROOT_STEPS; i++)
        plan[i] = step_for(plan, isa, isa->children[root->first_child + i]);
    return plan;
}

const uint32_t *plan_get(const struct isa *isa, bool wave64)
{
    uint32_t *plan = atomic_load(&isa->plans[wave64]);
    if (plan)
        return plan;
    uint32_t *built = plan_build(isa, wave64);
    if (atomic_compare_exchange_strong(&isa->plans[wave64], &plan, built))
        return built;
    free(built); /* another thread was first */
    return plan;
}
