/* Patched copies of objects and archives, in memory. All that no patch names is kept. */
#pragma once

#include "base/error.h"
#include "finalize/patch.h"
#include "finalize/splice.h"

struct error *rewrite_object(struct arena *arena, const struct code_object *object,
                             patch_list patches, struct bytes *result);

/* For rewrite_object(): the changes to the object's note sections, sorted. */
splice_list rewrite_notes(struct arena *arena, const struct code_object *object,
                          patch_list patches);

/*
 * The archive with new members, and its index pointing to where each then lies. `members` has a
 * splice for each code object, in the archive's order. A thin archive becomes an ordinary one.
 */
struct error *rewrite_archive(struct arena *arena, struct bytes bytes, splice_list members,
                              struct bytes *result);
