/* A set of files written into one folder: all of them, or as nearly as can be, none. */
#pragma once

#include "reader/container/contents.h"

struct output {
    const char *name; /* the one wanted, with no folder */
    struct bytes bytes;
    const char *path; /* set by outputs_choose_paths() */
};

typedef LIST(struct output) output_list;

/* The first of a name keeps it; the others are numbered, as in "a.o", "a-2.o". */
void outputs_choose_paths(output_list outputs, const char *folder, struct arena *arena);

/* An error if some output would replace a file that `inputs` were read from. */
struct error *outputs_check_inputs(output_list outputs, const struct contents *inputs);

/* Creates the folder and its parents. No file gets its name until all are written. */
struct error *outputs_write(output_list outputs, const char *folder);
