/* Places in source files, from DWARF. */
#pragma once

#include <stdint.h>

struct source_location {
    const char *file;      /* as the compiler was given it: absolute, or relative to `directory` */
    const char *directory; /* where the compiler ran; may be NULL */
    const char *function;  /* the one whose text holds the place; may be NULL */
    uint32_t line;         /* from 1 */
    uint32_t column;       /* from 1; 0 when unknown */
    const struct source_location *inlined_at; /* the call that `function` was inlined into */
};
