/* Joins what wrappers, constructors and entry tables say into one list for each set of images. */
#include "base/numbers.h"
#include "base/text.h"
#include "reader/host/host.h"
#include "reader/host/machine.h"

#define KPACK_START ((uint64_t)1 << 63)

static bool holds_registration_data(const struct section *section)
{
    return section_holds_wrappers(section) || section_holds_entries(section);
}

static bool is_read_before_link(const struct section *section)
{
    return holds_registration_data(section) || section_holds_constructors(section) ||
           section_is_code(section);
}

static bool is_read_after_link(const struct section *section)
{
    return holds_registration_data(section) || section_holds_constructors(section) ||
           section_is_got(section);
}

static bool is_any(const struct section *section)
{
    return section != NULL;
}

static bool has_section(const struct elf *elf, bool (*is_wanted)(const struct section *))
{
    FOR_EACH (section, elf->sections)
        if (is_wanted(section))
            return true;
    return false;
}

static struct error *read_pointers(struct elf *elf)
{
    bool has_entries = has_section(elf, section_holds_entries);
    struct error *err = elf_section_of_type(elf, SHT_DYNSYM) && !elf_is_relocatable(elf)
                            ? elf_read_dynamic_symbols(elf)
                            : elf_read_symbols(elf);
    if (err)
        return err;
    if (elf_is_relocatable(elf))
        return elf_read_relocations(elf, is_read_before_link, false);
    /* OpenMP's records of its images have no section of their own. */
    return elf_read_dynamic_relocations(elf, has_entries ? is_any : is_read_after_link);
}

static void add_module(struct host_facts *facts, struct module module)
{
    if (module.registrations.count)
        *LIST_PUSH(&facts->arena, facts->modules) = module;
}

static bool is_usable(const struct wrapper *wrapper)
{
    if (wrapper->is_cut_short || wrapper->version != WRAPPER_VERSION)
        return false;
    return wrapper->magic == WRAPPER_KPACK_MAGIC ||
           (wrapper->magic == WRAPPER_MAGIC && wrapper->target == TARGET_DEVICE_CODE);
}

static void add_wrapper(struct host_facts *facts, const struct wrapper *wrapper)
{
    uint64_t start = wrapper->magic == WRAPPER_KPACK_MAGIC ? KPACK_START | wrapper->kpack_index
                                                           : wrapper->target_offset;
    add_module(facts, (struct module){start, 1, wrapper->registrations, false});
    if (!wrapper->table)
        return;
    /* One constructor goes through a table. Handing it out once also bounds the work. */
    add_module(facts, (struct module){start, 1, wrapper->table->hip, false});
    wrapper->table->hip = (registration_list){0};
}

static void add_wrappers(struct host_facts *facts)
{
    size_t unread = 0;
    const struct wrapper *first_unread = NULL;
    FOR_EACH (wrapper, facts->wrappers) {
        if (!is_usable(wrapper))
            continue;
        add_wrapper(facts, wrapper);
        if (!wrapper->is_registered || wrapper->is_read_in_part)
            first_unread = unread++ ? first_unread : wrapper;
    }
    if (unread && facts->machine != EM_X86_64)
        host_defect(facts, DEFECT_SKIPPED,
                    "the kernels that HIP registers are not compared with the device code: the "
                    "host code is not x86-64 (e_machine is %u)",
                    facts->machine);
    else if (unread)
        host_defect(facts, DEFECT_SKIPPED,
                    "the kernels of %zu fat binary wrapper%s, the first at %s, are not all "
                    "compared with the device code: %s",
                    unread, text_plural(unread), first_unread->place,
                    first_unread->is_registered
                        ? "the constructor that registers them cannot be followed to its end"
                        : "no constructor is seen to pass it to __hipRegisterFatBinary");
}

static void add_tables(struct host_facts *facts, const struct elf *elf, entry_table_list tables)
{
    openmp_image_list images = openmp_images_read(elf, tables, elf->arena);
    FOR_EACH (image, images)
        add_module(facts, (struct module){elf_offset_of(elf, image->bytes.data), image->bytes.size,
                                          image->table->openmp, true});
    FOR_EACH (table, tables)
        if (table->unread)
            host_defect(facts, DEFECT_SKIPPED,
                        "%zu of the entries in %s are not compared with the device code: they are "
                        "cut short, of an unknown version or without a name",
                        table->unread, table->section->name);
}

static int compare_modules(const void *left, const void *right)
{
    const struct module *a = left;
    const struct module *b = right;
    return compare_u64(a->start, b->start);
}

/* With -fgpu-rdc, the wrappers of all source files lead to one bundle. */
static void merge_modules(struct host_facts *facts)
{
    LIST_SORT(facts->modules, compare_modules);
    size_t kept = min_u64(facts->modules.count, 1);
    for (size_t i = 1; i < facts->modules.count; i++) {
        const struct module *module = &facts->modules.items[i];
        struct module *last = &facts->modules.items[kept - 1];
        if (last->start != module->start)
            facts->modules.items[kept++] = *module;
        else if (!last->is_openmp && !module->is_openmp)
            registrations_append(&last->registrations, module->registrations, &facts->arena);
    }
    facts->modules.count = kept;
}

struct error *modules_read(struct host_facts *facts, struct elf *elf)
{
    if (!has_section(elf, holds_registration_data))
        return NULL;
    /* Without its relocations, a sound pointer would look null. */
    const struct section *packed = elf_packed_relocations(elf);
    if (packed) {
        host_defect(facts, DEFECT_SKIPPED,
                    "what the host registers is not compared with the device code: the "
                    "relocations in %s are in a packed form that is not read",
                    packed->name);
        return NULL;
    }
    struct error *err = read_pointers(elf);
    if (err)
        return err;
    facts->wrappers = wrappers_read(elf, &facts->arena);
    entry_table_list tables = entry_tables_read(elf, &facts->arena);
    if (facts->wrappers.count && facts->machine == EM_X86_64)
        constructors_read(elf, facts->wrappers, tables, &facts->arena);
    add_wrappers(facts);
    add_tables(facts, elf, tables);
    merge_modules(facts);
    return NULL;
}

static const struct module *module_at(const struct host_facts *facts, uint64_t offset)
{
    size_t after = LIST_LOWER_BOUND(facts->modules, start, add_saturating(offset, 1));
    const struct module *module = after ? &facts->modules.items[after - 1] : NULL;
    return module && offset - module->start < module->size ? module : NULL;
}

const struct module *host_module_of(const struct image *image)
{
    const struct bundle *bundle = image->bundle;
    const struct host_facts *facts = bundle && bundle->host ? bundle->host->facts : NULL;
    if (!facts)
        return NULL;
    if (bundle->form == BUNDLE_KPACK)
        return module_at(facts, KPACK_START | bundle->index);
    /* These forms gather images that the host names one by one. */
    bool is_named_alone =
        bundle->form == BUNDLE_EMBEDDED || bundle->form == BUNDLE_OFFLOAD_BINARIES;
    const struct module *module =
        is_named_alone && image->entry ? module_at(facts, image->entry->offset) : NULL;
    return module || bundle->form == BUNDLE_EMBEDDED ? module : module_at(facts, bundle->offset);
}
