/* Expands the generated tables, and finds a processor's. */
#include "reader/isa/isa.h"

#include "reader/isa/decode.h"
#include "reader/isa/table.h"

struct processor_family {
    char name[20];
    uint8_t family;
};

/* The shorthand of the generated files. */
enum { ACCESS_R = ISA_READ, ACCESS_W = ISA_WRITE, ACCESS_RW = ISA_READ | ISA_WRITE };
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define T(trait) ISA_TRAIT_##trait
/* clang-format off */
#define O(kind, position, bits, scale, bias, role, access, msb_slot, width32, width64) \
    {bias, ISA_FIELD_##kind, position, bits, scale, ISA_ROLE_##role, ACCESS_##access, msb_slot, \
     {width32, width64}}
#define F(first_operand, operand_count, length, op, access_bytes, traits, data_width) \
    {first_operand, traits, data_width, operand_count, length, ISA_OP_##op, access_bytes}
#define ISA(name, table, ...) \
    static struct plan_form *_Atomic name##_plans[2]; \
    static const struct isa name = { \
        .fields = table##_fields, .operands = table##_operands, .forms = table##_forms, \
        .nodes = table##_nodes, .children = table##_children, .root = table##_root, \
        .form_count = COUNT(table##_forms), \
        .plans = name##_plans, __VA_ARGS__}
/* clang-format on */

#include "reader/isa/tables/index.inc"

const struct isa *isa_for_processor(const char *name)
{
    for (size_t i = 0; i < COUNT(processors); i++)
        if (strcmp(name, processors[i].name) == 0)
            return families[processors[i].family];
    return NULL;
}
