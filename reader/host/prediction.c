#include "reader/host/prediction.h"

#include "base/name_map.h"
#include "base/numbers.h"

enum { PAGE = 4096, EXECUTABLE_BASE = 0x400000 };

/* Offsets stop growing here, far past the limit, so that their sums and differences fit. */
#define FARTHEST ((uint64_t)1 << 56)

const char *const host_linker_names[LINKER_COUNT] = {"ld.bfd", "gold", "ld.lld"};

/* As binutils 2.40 and lld 22 order them; tests/lit/host/reach.test holds the linkers to it. */
static const enum layout_part orders[LINKER_COUNT][PART_COUNT - 1] = {
    [LINKER_BFD] = {PART_ORIGIN, PART_CODE, PART_CONSTANTS, PART_DEVICE_CODE,
                    PART_LARGE_DEVICE_CODE, PART_UNWIND, PART_EXCEPTIONS, PART_RELRO, PART_DATA,
                    PART_ZEROS},
    [LINKER_GOLD] = {PART_ORIGIN, PART_CODE, PART_EXCEPTIONS, PART_CONSTANTS, PART_DEVICE_CODE,
                     PART_UNWIND, PART_RELRO, PART_DATA, PART_ZEROS, PART_LARGE_DEVICE_CODE},
    [LINKER_LLD] = {PART_ORIGIN, PART_LARGE_DEVICE_CODE, PART_EXCEPTIONS, PART_CONSTANTS,
                    PART_DEVICE_CODE, PART_UNWIND, PART_CODE, PART_RELRO, PART_DATA, PART_ZEROS},
};

static const char *const part_names[PART_COUNT] = {
    [PART_ORIGIN] = "address 0",
    [PART_CODE] = ".text",
    [PART_EXCEPTIONS] = ".gcc_except_table",
    [PART_CONSTANTS] = ".rodata",
    [PART_UNWIND] = ".eh_frame",
    [PART_RELRO] = ".got",
    [PART_DATA] = ".data",
    [PART_ZEROS] = ".bss",
    [PART_DEVICE_CODE] = "the device code",
    [PART_LARGE_DEVICE_CODE] = "the device code",
};

struct place {
    enum layout_part part;
    uint64_t offset; /* from the part's start */
};

struct object {
    const struct link_input *input;
    bool is_taken;
    struct place *places; /* by section index */
};

struct global {
    struct object *offered_by;
    struct place place; /* PART_NONE until a taken object defines it */
};

/* Over the references from one part to another: the target's offset less the field's. */
struct extent {
    bool is_used;
    int64_t least;
    int64_t most;
};

struct link {
    struct arena arena;
    struct prediction *prediction;
    struct arena *results;
    LIST(struct object *) taken;
    struct name_map globals;
    struct name_map groups;
    uint64_t sizes[PART_COUNT];
    uint64_t alignments[PART_COUNT];
    struct extent extents[PART_COUNT][PART_COUNT];
};

typedef struct error *object_step(struct link *link, struct object *object, struct elf *elf);

/* Each step opens the object anew, so that only one object's tables are in memory at a time. */
static struct error *visit(struct link *link, struct object *object, object_step *step)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct elf elf;
    struct error *err = elf_open(&elf, object->input->bytes, &scratch);
    if (!err)
        err = elf_read_symbols(&elf);
    return error_wrap(err ? err : step(link, object, &elf), "%s", object->input->name);
}

static struct global *global_named(struct link *link, const char *name)
{
    void **slot = name_map_insert(&link->globals, &link->arena, bytes_of_string(name));
    if (!*slot)
        *slot = ARENA_NEW(&link->arena, struct global, 1);
    return *slot;
}

static void take(struct link *link, struct object *object)
{
    if (!object->is_taken)
        *LIST_PUSH(&link->arena, link->taken) = object;
    object->is_taken = true;
}

static struct error *offer_symbols(struct link *link, struct object *object, struct elf *elf)
{
    FOR_EACH (symbol, elf->symbols) {
        if (symbol->binding == STB_LOCAL || !symbol->section)
            continue;
        struct global *global = global_named(link, symbol->name);
        if (!global->offered_by || !object->input->is_on_demand)
            global->offered_by = object;
    }
    return NULL;
}

/* By section index, whether an earlier object had the same COMDAT group. */
static bool *find_discarded(struct link *link, const struct elf *elf)
{
    bool *is_discarded = ARENA_NEW(elf->arena, bool, elf->sections.count);
    uint64_t room = elf->bytes.size;
    FOR_EACH (group, elf->sections) {
        struct cursor c = cursor_at(group->bytes, 0);
        if (group->type != SHT_GROUP || group->info >= elf->symbols.count || group->size > room ||
            !(cursor_le(&c, 4) & GRP_COMDAT))
            continue;
        room -= group->size;
        const char *signature = elf->symbols.items[group->info].name;
        void **is_seen = name_map_insert(&link->groups, &link->arena, bytes_of_string(signature));
        while (*is_seen && cursor_has_more(&c)) {
            uint64_t index = cursor_le(&c, 4);
            if (index < elf->sections.count)
                is_discarded[index] = true;
        }
        *is_seen = link;
    }
    return is_discarded;
}

static struct place place_section(struct link *link, const struct section *section)
{
    enum layout_part part = layout_part_of(section);
    uint64_t alignment = min_u64(max_u64(section->alignment, 1), FARTHEST);
    uint64_t offset = min_u64(round_up(link->sizes[part], alignment), FARTHEST);
    link->sizes[part] = min_u64(add_saturating(offset, section->size), FARTHEST);
    link->alignments[part] = max_u64(link->alignments[part], alignment);
    if (part_is_device_code(part) && section->size)
        string_list_add_once(link->results, &link->prediction->device_sections, section->name);
    return (struct place){part, offset};
}

static struct place place_of(const struct object *object, const struct symbol *symbol)
{
    if (!symbol->section)
        return (struct place){PART_NONE, 0};
    struct place place = object->places[symbol->section->index];
    place.offset += min_u64(symbol->address - symbol->section->address, FARTHEST);
    return place;
}

static struct error *place_object(struct link *link, struct object *object, struct elf *elf)
{
    const bool *is_discarded = find_discarded(link, elf);
    object->places = ARENA_NEW(&link->arena, struct place, elf->sections.count);
    FOR_EACH (section, elf->sections)
        if (!is_discarded[section->index])
            object->places[section->index] = place_section(link, section);
    FOR_EACH (symbol, elf->symbols) {
        if (symbol->binding == STB_LOCAL)
            continue;
        struct global *global = global_named(link, symbol->name);
        if (global->place.part == PART_NONE)
            global->place = place_of(object, symbol);
        if (symbol_is_undefined(symbol) && symbol->binding != STB_WEAK && global->offered_by)
            take(link, global->offered_by);
    }
    return NULL;
}

static void add_reference(struct link *link, struct place from, struct place to, int32_t addend)
{
    if (from.part == PART_NONE || to.part == PART_NONE)
        return;
    struct extent *extent = &link->extents[from.part][to.part];
    int64_t difference = (int64_t)to.offset + addend - (int64_t)from.offset;
    if (!extent->is_used || difference < extent->least)
        extent->least = difference;
    if (!extent->is_used || difference > extent->most)
        extent->most = difference;
    extent->is_used = true;
}

static void add_relocation(struct link *link, const struct object *object, struct place field,
                           const struct relocation *relocation)
{
    const struct symbol *symbol = relocation->symbol;
    switch (symbol ? relocation->type : R_X86_64_NONE) {
    case R_X86_64_32:
    case R_X86_64_32S:
        field = (struct place){PART_ORIGIN, 0};
        break;
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
        break;
    case R_X86_64_GOTPC32:
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
    case R_X86_64_GOTTPOFF:
    case R_X86_64_TLSGD:
    case R_X86_64_TLSLD:
        add_reference(link, field, (struct place){PART_RELRO, link->sizes[PART_RELRO]}, 0);
        return;
    default:
        return;
    }
    add_reference(link, field,
                  symbol->binding == STB_LOCAL ? place_of(object, symbol)
                                               : global_named(link, symbol->name)->place,
                  (int32_t)relocation->addend);
}

static struct error *add_relocations(struct link *link, struct object *object, struct elf *elf)
{
    struct error *err = elf_read_relocations(elf, section_is_near, false);
    if (err)
        return err;
    FOR_EACH (section, elf->sections) {
        struct place start = object->places[section->index];
        for (size_t i = 0; start.part != PART_NONE && i < section->relocations.count; i++) {
            const struct relocation *relocation = &section->relocations.items[i];
            uint64_t offset = min_u64(relocation->address - section->address, FARTHEST);
            add_relocation(link, object, (struct place){start.part, start.offset + offset},
                           relocation);
        }
    }
    return NULL;
}

/* A part that needs other permissions than the one before it starts a segment, on a new page. */
static bool starts_segment(enum host_linker linker, enum layout_part part)
{
    return part == PART_RELRO || part == PART_DATA || (linker == LINKER_LLD && part == PART_CODE) ||
           (linker == LINKER_BFD && part == PART_CONSTANTS);
}

static void find_starts(const struct link *link, enum host_linker linker, uint64_t *starts)
{
    uint64_t address = 0;
    for (size_t i = 0; i < COUNT_OF(orders[linker]); i++) {
        enum layout_part part = orders[linker][i];
        address += starts_segment(linker, part) ? PAGE : 0;
        starts[part] = round_up(address, max_u64(link->alignments[part], 1));
        address = starts[part] + link->sizes[part];
    }
}

static uint64_t device_bytes_between(const struct link *link, const uint64_t *starts, uint64_t a,
                                     uint64_t b)
{
    uint64_t bytes = 0;
    for (enum layout_part part = PART_DEVICE_CODE; part <= PART_LARGE_DEVICE_CODE; part++)
        if (starts[part] >= min_u64(a, b) && starts[part] + link->sizes[part] <= max_u64(a, b))
            bytes += link->sizes[part];
    return bytes;
}

static struct reach find_reach(const struct link *link, enum host_linker linker)
{
    uint64_t starts[PART_COUNT] = {0};
    find_starts(link, linker, starts);
    struct reach worst = {0};
    for (size_t from = 0; from < PART_COUNT; from++) {
        for (size_t to = 0; to < PART_COUNT; to++) {
            const struct extent *extent = &link->extents[from][to];
            int64_t gap = (int64_t)starts[to] - (int64_t)starts[from];
            int64_t span = gap < 0 ? -(gap + extent->least) : gap + extent->most;
            if (extent->is_used && span > (int64_t)worst.span)
                worst = (struct reach){(uint64_t)span,
                                       device_bytes_between(link, starts, starts[from], starts[to]),
                                       part_names[from], part_names[to]};
        }
    }
    return worst;
}

static struct error *run_link(struct link *link, link_input_list inputs)
{
    struct object *objects = ARENA_NEW(&link->arena, struct object, inputs.count);
    bool has_members = false;
    for (size_t i = 0; i < inputs.count; i++) {
        objects[i].input = &inputs.items[i];
        has_members |= inputs.items[i].is_on_demand;
        if (!inputs.items[i].is_on_demand)
            take(link, &objects[i]);
    }
    struct error *err = NULL;
    for (size_t i = 0; has_members && !err && i < inputs.count; i++)
        err = visit(link, &objects[i], offer_symbols);
    for (size_t i = 0; !err && i < link->taken.count; i++)
        err = visit(link, link->taken.items[i], place_object);
    for (size_t i = 0; !err && i < link->taken.count; i++)
        err = visit(link, link->taken.items[i], add_relocations);
    return err;
}

struct error *prediction_make(struct prediction *prediction, link_input_list inputs,
                              struct arena *arena)
{
    *prediction = (struct prediction){0};
    struct link link = {.prediction = prediction, .results = arena};
    link.sizes[PART_ORIGIN] = EXECUTABLE_BASE;
    /* The start-up files come first in every link, and their code addresses their own .bss. */
    add_reference(&link, (struct place){PART_CODE, 0}, (struct place){PART_ZEROS, 0}, 0);
    struct error *err = run_link(&link, inputs);
    FOR_EACH (object, link.taken)
        *LIST_PUSH(arena, prediction->objects) = (*object)->input->name;
    prediction->device_bytes = link.sizes[PART_DEVICE_CODE] + link.sizes[PART_LARGE_DEVICE_CODE];
    prediction->is_marked_large = link.sizes[PART_DEVICE_CODE] == 0;
    for (enum host_linker linker = 0; linker < LINKER_COUNT; linker++)
        prediction->by_linker[linker] = find_reach(&link, linker);
    arena_release(&link.arena);
    return err;
}
