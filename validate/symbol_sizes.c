/* Definitions of one variable that disagree. */
#include "callgraph/link.h"
#include "validate/validate.h"

/* Functions differ in size whenever they are compiled differently, and size 0 states nothing. */
static bool is_sized_data(const struct symbol *symbol)
{
    return symbol && symbol->size && symbol->type != STT_FUNC && !section_is_code(symbol->section);
}

/* Two strong definitions are a duplicate-symbol, whatever their sizes. */
static bool gives_way(const struct member *member, const struct symbol *symbol)
{
    return symbol->binding != STB_GLOBAL || symbol->shndx == SHN_COMMON ||
           symbol->shndx == SHN_AMDGPU_LDS || symbol_is_undefined(symbol) ||
           !link_keeps_section(member, symbol->section);
}

static void report(struct check *check, const struct member *member, const struct symbol *symbol,
                   const struct global *global)
{
    const struct symbol *winner = global->winner.symbol;
    bool is_merged = winner->shndx == SHN_COMMON || winner->shndx == SHN_AMDGPU_LDS;
    struct finding *finding = check_report(
        check, RULE_SYMBOL_SIZE_MISMATCH, member->object->name,
        "'%s' has size %" PRIu64 " here but %" PRIu64 " in %s; the link gives it %" PRIu64,
        check_name(check, symbol->name), symbol->size, winner->size,
        global->winner.member->object->name, is_merged ? global->size : winner->size);
    finding->symbol = check_text(check, "%s", symbol->name);
    finding->fix = "declare it with one type everywhere";
}

void validate_symbol_sizes(struct check *check)
{
    if (check->unit->kind != UNIT_LINK)
        return;
    SCOPED(arena_release) struct arena scratch = {0};
    struct name_map reported = {0};
    FOR_EACH (member, check->unit->members) {
        FOR_EACH (symbol, member->object->elf.symbols) {
            struct global *global = is_sized_data(symbol) ? link_global_of(member, symbol) : NULL;
            const struct symbol *winner = global ? global->winner.symbol : NULL;
            if (!is_sized_data(winner) || winner->size == symbol->size ||
                !gives_way(member, symbol))
                continue;
            void **slot = name_map_insert(&reported, &scratch, bytes_of_string(symbol->name));
            if (!*slot)
                report(check, member, symbol, global);
            *slot = global;
        }
    }
}
