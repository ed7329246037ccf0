/* Instructions worth pointing at: a register's first use, and the first spill. */
#pragma once

#include "reader/code_object.h"
#include "reader/source.h"

/* The place where the function is declared. */
struct code_site site_of_function(const struct code_object *object, uint64_t address);

/* An empty site for address 0, which stands for unknown. */
struct code_site site_of_instruction(const struct code_object *object, uint64_t address);

/* A landmark inside `function`; see enum landmark for `figure`. */
struct code_site site_in_function(const struct code_object *object, const struct function *function,
                                  enum landmark landmark, uint64_t figure);

/* The address that `site` stands for in `elf`, its image; 0 when the code shows none. */
uint64_t landmark_find(const struct elf *elf, const struct code_site *site);
