/*
 * The reach that a link of x86-64 objects will have.
 *
 * The objects' sections are laid out as each linker does by default, and every 32-bit relocation
 * is measured. Ownership: names point into the objects' bytes.
 */
#pragma once

#include "reader/host/layout.h"

enum host_linker { LINKER_BFD, LINKER_GOLD, LINKER_LLD, LINKER_COUNT };

extern const char *const host_linker_names[LINKER_COUNT];

struct link_input {
    const char *name;
    struct bytes bytes;
    bool is_on_demand; /* an archive member, taken only if a symbol needs it */
};

typedef LIST(struct link_input) link_input_list;

struct prediction {
    string_list objects; /* those that the link takes */
    string_list device_sections;
    uint64_t device_bytes;
    bool is_marked_large; /* all its device code is */
    struct reach by_linker[LINKER_COUNT];
};

/* Errors name the object. */
struct error *prediction_make(struct prediction *prediction, link_input_list inputs,
                              struct arena *arena);
