/* The members of an `ar` archive, one at a time. The first lies at SARMAG. */
#pragma once

#include "base/bytes.h"

struct archive {
    struct bytes bytes;
    struct bytes long_names;
    bool is_thin;
};

struct archive_member {
    struct bytes name;
    struct bytes contents; /* empty in a thin archive */
    uint64_t nested_at;    /* a thin archive may name a member of another archive, by offset */
    size_t next;
    bool is_table;
};

struct archive archive_of(struct bytes bytes);

/* Returns what is wrong with the member at `offset`, or NULL. */
const char *archive_read_member(struct archive *archive, uint64_t offset,
                                struct archive_member *member);
