#include "finalize/copies.h"

struct finder {
    struct arena *arena;
    struct name_map by_name;   /* the kernels that the link resolves by name */
    struct name_map by_kernel; /* the local ones, by the bytes of their address */
};

static bool is_local(const struct kernel *kernel)
{
    return kernel && kernel->symbol->binding == STB_LOCAL;
}

static struct bytes address_key(const struct kernel *const *kernel)
{
    return (struct bytes){(const uint8_t *)kernel, sizeof(void *)};
}

/* `kernel` may be NULL. */
static void add_copy(struct finder *finder, const struct kernel *kernel, struct bytes name,
                     struct copy copy)
{
    copy_list *copies = is_local(kernel) ? name_map_find(&finder->by_kernel, address_key(&kernel))
                                         : name_map_find(&finder->by_name, name);
    if (copies)
        *LIST_PUSH(finder->arena, *copies) = copy;
}

copy_list *copies_find(const struct unit *unit, struct arena *arena)
{
    struct finder finder = {.arena = arena};
    copy_list *lists = ARENA_NEW(arena, copy_list, unit->kernels.count);
    FOR_EACH (kept, unit->kernels) {
        void **slot = is_local(kept->kernel)
                          ? name_map_insert(&finder.by_kernel, arena, address_key(&kept->kernel))
                          : name_map_insert(&finder.by_name, arena,
                                            bytes_of_string(kept->kernel->symbol->name));
        *slot = &lists[kept - unit->kernels.items];
    }
    FOR_EACH (member, unit->members) {
        FOR_EACH (kernel, member->object->kernels)
            add_copy(&finder, kernel, bytes_of_string(kernel->symbol->name),
                     (struct copy){member, .kernel = kernel});
        FOR_EACH (entry, member->object->metadata.kernels)
            add_copy(&finder, entry->kernel, entry->values[KERNEL_SYMBOL].bytes,
                     (struct copy){member, .entry = entry});
    }
    return lists;
}
