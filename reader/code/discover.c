#include "reader/code/discover.h"

#include "base/name_map.h"
#include "base/numbers.h"
#include "reader/code_object.h"

struct search {
    struct code_object *object;
    struct arena scratch;
    struct walker *walker;
    struct name_map tried;   /* by a lead's address and whether it is called */
    struct name_map entries; /* by address */
    LIST(uint64_t) found;
    lead_list next_round;
};

static struct bytes key_of(const uint64_t *number)
{
    return (struct bytes){(const uint8_t *)number, sizeof *number};
}

/* Returns false if `number` was there already. */
static bool insert(struct search *search, struct name_map *set, uint64_t number)
{
    if (name_map_find(set, key_of(&number)))
        return false;
    uint64_t *key = ARENA_NEW(&search->scratch, uint64_t, 1);
    *key = number;
    *name_map_insert(set, &search->scratch, key_of(key)) = key;
    return true;
}

void discover_add_leads(const struct code_object *object, const struct harvest *taken,
                        lead_list *leads, struct arena *arena)
{
    FOR_EACH (reference, taken->taken) {
        if (reference->symbol && !reference->symbol->section)
            continue;
        const struct section *section = elf_section_at(&object->elf, reference->address);
        if (!section_is_code(section) || (reference->address - section->address) % 4)
            continue;
        const struct function *function = function_at(object, reference->address);
        if (!function || function->address != reference->address)
            *LIST_PUSH(arena, *leads) = (struct lead){.address = reference->address};
    }
}

static void try_lead(struct search *search, const struct lead *lead)
{
    struct function candidate = {.address = lead->address,
                                 .name = "",
                                 .section = elf_section_at(&search->object->elf, lead->address)};
    struct summary summary;
    struct harvest harvest = {0};
    walk_function(search->walker, &candidate, &summary, &harvest);
    /* An address that is only taken may be that of data, which will not read as a function. */
    bool is_function = lead->site || (walk_returned(search->walker) && !harvest.skipped.count &&
                                      !harvest.strays.count);
    if (!is_function || !insert(search, &search->entries, lead->address))
        return;
    *LIST_PUSH(&search->scratch, search->found) = lead->address;
    FOR_EACH (next, harvest.leads)
        *LIST_PUSH(&search->scratch, search->next_round) = *next;
    discover_add_leads(search->object, &harvest, &search->next_round, &search->scratch);
}

/* Keeps the leads that are new, and that the code around them does not rule out. */
static void sift(struct search *search, lead_list *leads)
{
    struct code_object *object = search->object;
    const struct function *walked = NULL;
    size_t kept = 0;
    FOR_EACH (lead, *leads) {
        if (!insert(search, &search->tried, lead->address ^ (lead->site != 0)))
            continue;
        const struct function *host = function_at(object, lead->address);
        if (host && host != walked)
            walk_function(search->walker, walked = host, &(struct summary){0},
                          &(struct harvest){0});
        enum coverage coverage =
            host ? walk_coverage(search->walker, lead->address) : COVERAGE_NONE;
        if (coverage == COVERAGE_INTERIOR && lead->site)
            *LIST_PUSH(&object->arena, object->strays) =
                (struct stray){STRAY_SPLIT, lead->site, lead->address};
        else if (coverage == COVERAGE_NONE ||
                 (coverage == COVERAGE_START && (lead->site || !function_is_sized(host))))
            leads->items[kept++] = *lead;
    }
    leads->count = kept;
}

static int compare_leads(const void *left, const void *right)
{
    const struct lead *a = left;
    const struct lead *b = right;
    return a->address != b->address ? compare_u64(a->address, b->address)
                                    : compare_u64(a->site, b->site);
}

static void name_after_labels(struct search *search)
{
    FOR_EACH (symbol, search->object->elf.symbols) {
        if (symbol->type != STT_NOTYPE || !section_is_code(symbol->section) || !*symbol->name ||
            !name_map_find(&search->entries, key_of(&symbol->address)))
            continue;
        struct function *function = function_at(search->object, symbol->address);
        if (function)
            function->name = symbol->name;
    }
}

bool discover_functions(struct code_object *object, const struct isa *isa, lead_list leads)
{
    if (leads.count == 0)
        return false;
    struct search search = {.object = object};
    search.walker = walker_acquire(object, isa, object->elf.bytes.size, &search.scratch);
    for (; leads.count; leads = search.next_round) {
        search.next_round = (lead_list){0};
        LIST_SORT(leads, compare_leads);
        sift(&search, &leads);
        FOR_EACH (lead, leads)
            try_lead(&search, lead);
    }
    FOR_EACH (address, search.found)
        functions_add(object, *address, NULL);
    functions_settle(object);
    name_after_labels(&search);
    walker_release(&search.walker);
    arena_release(&search.scratch);
    return search.found.count > 0;
}
