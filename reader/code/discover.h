/* Functions that no symbol announces: local labels, and all callees in a stripped file. */
#pragma once

#include "reader/code/walk.h"

/*
 * Adds a function at each of `leads` that holds one, and at each that those functions lead to in
 * turn, and settles them. They have no summary yet. Calls that land inside an instruction go to
 * the object's strays. Returns whether it added any.
 */
bool discover_functions(struct code_object *object, const struct isa *isa, lead_list leads);

/* Adds the code addresses that `taken` holds, and at which no function starts, to `leads`. */
void discover_add_leads(const struct code_object *object, const struct harvest *taken,
                        lead_list *leads, struct arena *arena);
