/* ELF note records. */
#pragma once

#include "base/list.h"

struct code_object;

enum { NT_AMDGPU_METADATA = 32 };

struct note {
    const struct section *section;
    struct bytes record; /* all of it, padding included */
    struct bytes owner;  /* without its NUL */
    struct bytes contents;
    uint32_t type;
};

typedef LIST(struct note) note_list;

/* Fills object->notes from every note section. */
void notes_read(struct code_object *object);

static inline bool note_is_metadata(const struct note *note)
{
    return note->type == NT_AMDGPU_METADATA && bytes_equal(note->owner, BYTES_LITERAL("AMDGPU"));
}
