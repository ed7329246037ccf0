/* Copying bytes with some ranges replaced by others of any size. */
#pragma once

#include "base/list.h"

struct splice {
    struct bytes removed; /* a part of the original; where it is empty, its address still counts */
    struct bytes inserted;
};

typedef LIST(struct splice) splice_list;
typedef LIST(uint8_t) byte_buffer;

void splices_add(struct arena *arena, splice_list *splices, struct bytes removed,
                 struct bytes inserted);

/* Orders them by place. */
void splices_sort(splice_list splices);

/* Those of the sorted `splices` that start inside `whole`. */
splice_list splices_within(splice_list splices, struct bytes whole);

/* The splices must lie in `whole` and not overlap. They end up sorted. */
byte_buffer splices_apply(struct arena *arena, splice_list splices, struct bytes whole);

void buffer_append(struct arena *arena, byte_buffer *buffer, struct bytes more);

/* Appends zeros up to a multiple of `alignment`. */
void buffer_pad(struct arena *arena, byte_buffer *buffer, size_t alignment);

static inline struct bytes buffer_bytes(byte_buffer buffer)
{
    return (struct bytes){buffer.items, buffer.count};
}
