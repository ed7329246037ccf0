#include "reader/host/host.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "reader/host/host_elf.h"

void host_defect(struct host_facts *facts, enum defect_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *LIST_PUSH(&facts->arena, facts->defects) =
        (struct defect){kind, arena_vprintf(&facts->arena, format, arguments)};
    va_end(arguments);
}

static void keep_error(struct host_facts *facts, enum defect_kind kind, struct error *err)
{
    if (err)
        host_defect(facts, kind, "%s", err->message);
    error_free(err);
}

static struct error *read_facts(struct host_facts *facts, struct bytes bytes)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct elf elf;
    struct error *err = host_elf_open(&elf, bytes, &scratch);
    if (err)
        return err;
    facts->machine = elf.header.e_machine;
    facts->is_relocatable = elf_is_relocatable(&elf);
    err = modules_read(facts, &elf);
    return err ? err : layout_read(&facts->layout, &elf, &facts->arena);
}

static void read_host(void *hosts, size_t index)
{
    struct host_file *host = ((host_list *)hosts)->items[index];
    host->facts = must_allocate(calloc(1, sizeof *host->facts));
    host->facts->is_mapped = host->is_mapped;
    keep_error(host->facts, DEFECT_ELF, read_facts(host->facts, host->bytes));
}

/* Leaves the prediction with the first of `hosts` that has device code. */
static void predict_link(host_list hosts, bool takes_on_demand, const struct host_options *options)
{
    SCOPED(arena_release) struct arena scratch = {0};
    link_input_list inputs = {0};
    struct host_facts *first = NULL;
    uint64_t loaded_bytes = 0;
    FOR_EACH (entry, hosts) {
        const struct host_file *host = *entry;
        *LIST_PUSH(&scratch, inputs) = (struct link_input){
            host->name, host->bytes, takes_on_demand && host->is_archive_member};
        loaded_bytes = add_saturating(loaded_bytes, host->facts->layout.loaded_bytes);
        if (!first && host->facts->layout.device_bytes)
            first = host->facts;
    }
    /* The margin covers what the linker adds: page ends, and an executable's base address. */
    if (!first || (loaded_bytes < REACH_NEAR_LIMIT - REACH_LIMIT / 100 && !options->wants_layout))
        return;
    struct prediction *prediction = ARENA_NEW(&first->arena, struct prediction, 1);
    struct error *err = prediction_make(prediction, inputs, &first->arena);
    first->prediction = err || prediction->device_bytes == 0 ? NULL : prediction;
    keep_error(first, DEFECT_SKIPPED, error_wrap(err, "the link's reach is not predicted"));
}

static bool can_be_linked(const struct host_file *host)
{
    return host->facts->is_relocatable && host->facts->machine == EM_X86_64;
}

/* Host objects form links as device objects do. */
static void predict_links(host_list hosts, const struct host_options *options)
{
    SCOPED(arena_release) struct arena scratch = {0};
    bool has_object = false;
    FOR_EACH (host, hosts)
        has_object |= can_be_linked(*host) && !(*host)->is_archive_member &&
                      (!(*host)->was_searched || options->links_all);
    host_list linked = {0};
    FOR_EACH (host, hosts) {
        if (!can_be_linked(*host))
            continue;
        if (options->links_all || (!options->links_none && has_object && !(*host)->was_searched))
            *LIST_PUSH(&scratch, linked) = *host;
        else
            predict_link((host_list){host, 1, 1}, false, options);
    }
    predict_link(linked, has_object, options);
}

void hosts_read(host_list hosts, const struct host_options *options)
{
    parallel_for(hosts.count, read_host, &hosts);
    predict_links(hosts, options);
}

void hosts_release(host_list hosts)
{
    FOR_EACH (host, hosts) {
        arena_release(&(*host)->facts->arena);
        free((*host)->facts);
        (*host)->facts = NULL;
    }
}
