/*
 * What the user states of a program that its code does not show. It closes open upper bounds,
 * and never changes a lower one.
 *
 * All units share the entries, and mark those that they use.
 */
#pragma once

#include <stdatomic.h>

#include "base/list.h"

/* The start of each entry of a configuration file. */
struct config_entry {
    uint32_t line;
    atomic_bool is_used;
};

static inline void config_entry_use(struct config_entry *entry)
{
    if (!atomic_load_explicit(&entry->is_used, memory_order_relaxed))
        entry->is_used = true;
}

/* No chain of calls holds a function that the glob matches more than `depth` times. */
struct recursion_limit {
    struct config_entry entry;
    const char *function;
    uint64_t depth;
};

/* The indirect calls in `caller` reach nothing but `targets`. All are globs. */
struct stated_targets {
    struct config_entry entry;
    const char *caller;
    string_list targets;
    atomic_bool *is_target_found; /* in some unit */
};

struct assumptions {
    LIST(struct recursion_limit) recursion;
    LIST(struct stated_targets) indirect_calls;
};
