/* The files named on the command line, and the images in them. */
#pragma once

#include "base/input_file.h"
#include "reader/image.h"

struct inputs {
    struct arena arena;
    LIST(struct input_file) files;
    image_list images; /* in command-line order */
    bool has_trouble;  /* some path could not be used, and standard error says why */
};

/* Complains about each path that cannot be used, and goes on with the others. */
void inputs_open(struct inputs *inputs, string_list paths);
void inputs_release(struct inputs *inputs);

/* Whether there is a code object to check, or damage to report. */
bool inputs_hold_work(const struct inputs *inputs);
