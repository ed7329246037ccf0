/* Wording for a metadata map that lacks a key, or has one of the wrong type. */
#pragma once

#include "validate/check.h"

/* "no .size", "a .name that is not a string", or NULL. `required` has a bit for each key. */
const char *metadata_keys_fault(struct check *check, struct metadata_keys keys, uint32_t required,
                                const struct metadata_key *table);
