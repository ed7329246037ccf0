#include "reader/dwarf/debug_info.h"

#include <dwarf.h>
#include <libdwarf.h>

#include "base/numbers.h"
#include "reader/dwarf/libdwarf_open.inc"
#include "reader/dwarf/line_table.h"

/* The addresses that an entry or a compilation unit covers. */
struct span {
    uint64_t end; /* the sort key */
    uint64_t start;
    void *owner;
};

typedef LIST(struct span) span_list;

/* Each list is read when it is first needed. */
struct compilation {
    Dwarf_Die die;
    uint64_t base;
    const char *directory;
    bool has_functions, has_rows, has_files;
    span_list functions;
    line_row_list rows;
    string_list files; /* by their numbers */
};

struct debug_info {
    struct arena *arena;
    debug_section_list sections;
    Dwarf_Debug debug;
    Dwarf_Error error; /* never read; with none to fill, libdwarf aborts */
    span_list compilations;
};

/* A linker points the records of code that it discarded at 0 or 1. */
static void add_span(struct debug_info *info, span_list *spans, uint64_t start, uint64_t end,
                     void *owner)
{
    if (start > 1 && start < end)
        *LIST_PUSH(info->arena, *spans) = (struct span){end, start, owner};
}

static int compare_spans(const void *a, const void *b)
{
    return compare_u64(((const struct span *)a)->end, ((const struct span *)b)->end);
}

static const struct span *span_at(span_list spans, uint64_t address)
{
    size_t i = LIST_LOWER_BOUND(spans, end, add_saturating(address, 1));
    return i < spans.count && spans.items[i].start <= address ? &spans.items[i] : NULL;
}

static Dwarf_Attribute attribute_of(struct debug_info *info, Dwarf_Die die, Dwarf_Half name)
{
    Dwarf_Attribute attribute = NULL;
    return die && dwarf_attr(die, name, &attribute, &info->error) == DW_DLV_OK ? attribute : NULL;
}

/* A constant, or an offset into another section. */
static uint64_t number_in(struct debug_info *info, Dwarf_Attribute attribute)
{
    Dwarf_Unsigned number = 0;
    if (attribute && dwarf_formudata(attribute, &number, &info->error) != DW_DLV_OK)
        dwarf_global_formref(attribute, &number, &info->error);
    return number;
}

static const char *string_in(struct debug_info *info, Dwarf_Attribute attribute)
{
    char *text = NULL;
    return attribute && dwarf_formstring(attribute, &text, &info->error) == DW_DLV_OK ? text : NULL;
}

/* Of the entry, or else of the abstract instance or the declaration that it completes. */
static Dwarf_Attribute inherited(struct debug_info *info, Dwarf_Die *die, Dwarf_Half name)
{
    enum { MOST_LINKS = 8 };
    for (unsigned links = 0; *die && links < MOST_LINKS; links++) {
        Dwarf_Attribute attribute = attribute_of(info, *die, name);
        if (attribute)
            return attribute;
        Dwarf_Attribute link = attribute_of(info, *die, DW_AT_abstract_origin);
        link = link ? link : attribute_of(info, *die, DW_AT_specification);
        Dwarf_Off offset = 0;
        if (!link || dwarf_global_formref(link, &offset, &info->error) != DW_DLV_OK ||
            dwarf_offdie_b(info->debug, offset, true, die, &info->error) != DW_DLV_OK)
            break;
    }
    return NULL;
}

static const char *name_of(struct debug_info *info, Dwarf_Die die)
{
    return string_in(info, inherited(info, &die, DW_AT_name));
}

static Dwarf_Half tag_of(struct debug_info *info, Dwarf_Die die)
{
    Dwarf_Half tag = 0;
    dwarf_tag(die, &tag, &info->error);
    return tag;
}

static Dwarf_Die first_child(struct debug_info *info, Dwarf_Die die)
{
    Dwarf_Die child = NULL;
    return dwarf_child(die, &child, &info->error) == DW_DLV_OK ? child : NULL;
}

/* After NULL comes the entry of the compilation unit whose header was read last. */
static Dwarf_Die next_sibling(struct debug_info *info, Dwarf_Die die)
{
    Dwarf_Die next = NULL;
    int status = dwarf_siblingof_b(info->debug, die, true, &next, &info->error);
    return status == DW_DLV_OK ? next : NULL;
}

static void add_ranges_v4(struct debug_info *info, span_list *spans, Dwarf_Die die, uint64_t offset,
                          uint64_t base)
{
    Dwarf_Ranges *ranges = NULL;
    Dwarf_Signed count = 0;
    Dwarf_Off found_at = 0;
    Dwarf_Unsigned size = 0;
    if (dwarf_get_ranges_b(info->debug, offset, die, &found_at, &ranges, &count, &size,
                           &info->error) != DW_DLV_OK)
        return;
    for (const Dwarf_Ranges *range = ranges; range < ranges + count; range++) {
        if (range->dwr_type == DW_RANGES_ADDRESS_SELECTION)
            base = range->dwr_addr2;
        else if (range->dwr_type == DW_RANGES_ENTRY)
            add_span(info, spans, base + range->dwr_addr1, base + range->dwr_addr2, die);
    }
}

static void add_ranges_v5(struct debug_info *info, span_list *spans, Dwarf_Die die,
                          Dwarf_Attribute attribute, uint64_t base)
{
    Dwarf_Half form = 0;
    Dwarf_Rnglists_Head head = NULL;
    Dwarf_Unsigned count = 0;
    Dwarf_Unsigned found_at = 0;
    if (dwarf_whatform(attribute, &form, &info->error) != DW_DLV_OK ||
        dwarf_rnglists_get_rle_head(attribute, form, number_in(info, attribute), &head, &count,
                                    &found_at, &info->error) != DW_DLV_OK)
        return;
    for (Dwarf_Unsigned i = 0; i < count; i++) {
        unsigned size = 0;
        unsigned kind = 0;
        Dwarf_Unsigned raw[2] = {0};
        Dwarf_Unsigned address[2] = {0};
        Dwarf_Bool is_unknown = false;
        if (dwarf_get_rnglists_entry_fields_a(head, i, &size, &kind, &raw[0], &raw[1], &is_unknown,
                                              &address[0], &address[1], &info->error) != DW_DLV_OK)
            break;
        if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx)
            base = address[0];
        else if (kind == DW_RLE_offset_pair)
            add_span(info, spans, base + raw[0], base + raw[1], die);
        else if (kind != DW_RLE_end_of_list && !is_unknown)
            add_span(info, spans, address[0], address[1], die);
    }
    dwarf_dealloc_rnglists_head(head);
}

/* Adds what `die` covers. `base` is its compilation unit's address. */
static void add_spans(struct debug_info *info, span_list *spans, Dwarf_Die die, uint64_t base)
{
    Dwarf_Attribute ranges = attribute_of(info, die, DW_AT_ranges);
    Dwarf_Half version = 0;
    Dwarf_Half form = 0;
    Dwarf_Addr low = 0;
    Dwarf_Addr high = 0;
    enum Dwarf_Form_Class kind = DW_FORM_CLASS_UNKNOWN;
    dwarf_get_version_of_die(die, &version, &form);
    if (ranges && version >= 5)
        add_ranges_v5(info, spans, die, ranges, base);
    else if (ranges)
        add_ranges_v4(info, spans, die, number_in(info, ranges), base);
    else if (dwarf_lowpc(die, &low, &info->error) == DW_DLV_OK &&
             dwarf_highpc_b(die, &high, &form, &kind, &info->error) == DW_DLV_OK)
        add_span(info, spans, low, kind == DW_FORM_CLASS_CONSTANT ? low + high : high, die);
}

static void add_compilation(struct debug_info *info, Dwarf_Die die)
{
    struct compilation *unit = ARENA_NEW(info->arena, struct compilation, 1);
    Dwarf_Addr base = 0;
    dwarf_lowpc(die, &base, &info->error);
    *unit = (struct compilation){
        die, base, .directory = string_in(info, attribute_of(info, die, DW_AT_comp_dir))};
    size_t first = info->compilations.count;
    add_spans(info, &info->compilations, die, base);
    for (size_t i = first; i < info->compilations.count; i++)
        info->compilations.items[i].owner = unit;
}

struct debug_info *debug_info_open(debug_section_list sections, struct arena *arena)
{
    struct debug_info *info = ARENA_NEW(arena, struct debug_info, 1);
    *info = (struct debug_info){.arena = arena, .sections = sections};
    dwarf_set_de_alloc_flag(false);
    if (libdwarf_open(&info->sections, arena, &info->debug, &info->error) != DW_DLV_OK)
        return NULL;
    Dwarf_Unsigned next = 0;
    Dwarf_Half kind = 0;
    while (dwarf_next_cu_header_d(info->debug, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                  &next, &kind, &info->error) == DW_DLV_OK) {
        Dwarf_Die die = next_sibling(info, NULL);
        if (die)
            add_compilation(info, die);
    }
    LIST_SORT(info->compilations, compare_spans);
    return info;
}

static span_list functions_of(struct debug_info *info, struct compilation *unit)
{
    LIST(Dwarf_Die) scopes = {0};
    if (!unit->has_functions)
        *LIST_PUSH(info->arena, scopes) = unit->die;
    while (scopes.count) {
        Dwarf_Die die = first_child(info, scopes.items[--scopes.count]);
        for (; die; die = next_sibling(info, die)) {
            Dwarf_Half tag = tag_of(info, die);
            if (tag == DW_TAG_subprogram)
                add_spans(info, &unit->functions, die, unit->base);
            else if (tag == DW_TAG_namespace || tag == DW_TAG_module)
                *LIST_PUSH(info->arena, scopes) = die;
        }
    }
    if (!unit->has_functions)
        LIST_SORT(unit->functions, compare_spans);
    unit->has_functions = true;
    return unit->functions;
}

static struct bytes line_table_of(struct debug_info *info, const struct compilation *unit)
{
    Dwarf_Attribute offset = attribute_of(info, unit->die, DW_AT_stmt_list);
    FOR_EACH (section, info->sections)
        if (offset && strcmp(section->name, ".debug_line") == 0)
            return bytes_from(section->bytes, number_in(info, offset));
    return (struct bytes){0};
}

static const struct line_row *row_at(struct debug_info *info, struct compilation *unit,
                                     uint64_t address)
{
    if (!unit->has_rows)
        unit->rows = line_table_rows(line_table_of(info, unit), info->arena);
    unit->has_rows = true;
    size_t i = LIST_LOWER_BOUND(unit->rows, end, add_saturating(address, 1));
    return i < unit->rows.count && unit->rows.items[i].start <= address ? &unit->rows.items[i]
                                                                        : NULL;
}

/* libdwarf puts the directory before each name, and a relative directory twice. */
static const char *relative_to(const char *directory, const char *path)
{
    size_t length = directory ? strlen(directory) : 0;
    while (length && strncmp(path, directory, length) == 0 && path[length] == '/')
        path += length + 1;
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    return path;
}

static const char *file_numbered(struct debug_info *info, struct compilation *unit, uint64_t number)
{
    char **paths = NULL;
    Dwarf_Signed count = 0;
    if (!unit->has_files && dwarf_srcfiles(unit->die, &paths, &count, &info->error) == DW_DLV_OK) {
        if (line_table_version(line_table_of(info, unit)) < 5)
            *LIST_PUSH(info->arena, unit->files) = NULL;
        for (Dwarf_Signed i = 0; i < count; i++)
            *LIST_PUSH(info->arena, unit->files) = relative_to(unit->directory, paths[i]);
    }
    unit->has_files = true;
    return number < unit->files.count ? unit->files.items[number] : NULL;
}

static struct source_location *make_location(struct debug_info *info, struct compilation *unit,
                                             uint64_t file, uint64_t line, uint64_t column)
{
    const char *path = line ? file_numbered(info, unit, file) : NULL;
    if (!path)
        return NULL;
    struct source_location *location = ARENA_NEW(info->arena, struct source_location, 1);
    *location = (struct source_location){path, unit->directory, .line = (uint32_t)line,
                                         .column = (uint32_t)column};
    return location;
}

/* The block or inlined call directly inside `scope` that covers `address`, or NULL. */
static Dwarf_Die inner_scope(struct debug_info *info, const struct compilation *unit,
                             Dwarf_Die scope, uint64_t address)
{
    span_list spans = {0};
    for (Dwarf_Die die = first_child(info, scope); die; die = next_sibling(info, die)) {
        Dwarf_Half tag = tag_of(info, die);
        spans.count = 0;
        if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block)
            add_spans(info, &spans, die, unit->base);
        FOR_EACH (span, spans)
            if (span->start <= address && address < span->end)
                return die;
    }
    return NULL;
}

static void add_frames(struct debug_info *info, struct compilation *unit, uint64_t address,
                       struct source_location *location)
{
    const struct span *function = span_at(functions_of(info, unit), address);
    Dwarf_Die scope = function ? function->owner : NULL;
    location->function = name_of(info, scope);
    while (scope && (scope = inner_scope(info, unit, scope, address))) {
        if (tag_of(info, scope) != DW_TAG_inlined_subroutine)
            continue;
        struct source_location *call =
            make_location(info, unit, number_in(info, attribute_of(info, scope, DW_AT_call_file)),
                          number_in(info, attribute_of(info, scope, DW_AT_call_line)),
                          number_in(info, attribute_of(info, scope, DW_AT_call_column)));
        if (call) {
            call->function = location->function;
            call->inlined_at = location->inlined_at;
            location->inlined_at = call;
        }
        location->function = name_of(info, scope);
    }
}

const struct source_location *debug_info_find_instruction(struct debug_info *info, uint64_t address)
{
    const struct span *unit = span_at(info->compilations, address);
    const struct line_row *row = unit ? row_at(info, unit->owner, address) : NULL;
    struct source_location *location =
        row ? make_location(info, unit->owner, row->file, row->line, row->column) : NULL;
    if (location)
        add_frames(info, unit->owner, row->origin, location);
    return location;
}

/* Whether `die` is in `unit`. Link-time optimisation refers to others, with other file numbers. */
static bool is_inside(struct debug_info *info, const struct compilation *unit, Dwarf_Die die)
{
    Dwarf_Off own = 0;
    Dwarf_Off other = 0;
    dwarf_CU_dieoffset_given_die(unit->die, &own, &info->error);
    dwarf_CU_dieoffset_given_die(die, &other, &info->error);
    return own == other;
}

const struct source_location *debug_info_find_function(struct debug_info *info, uint64_t address)
{
    const struct span *unit = span_at(info->compilations, address);
    const struct span *function = unit ? span_at(functions_of(info, unit->owner), address) : NULL;
    Dwarf_Die has_file = function ? function->owner : NULL;
    Dwarf_Die has_line = has_file;
    Dwarf_Attribute file = inherited(info, &has_file, DW_AT_decl_file);
    uint64_t line = number_in(info, inherited(info, &has_line, DW_AT_decl_line));
    struct source_location *location =
        function && file && is_inside(info, unit->owner, has_file)
            ? make_location(info, unit->owner, number_in(info, file), line, 0)
            : NULL;
    if (!location)
        return debug_info_find_instruction(info, address);
    location->function = name_of(info, function->owner);
    return location;
}
