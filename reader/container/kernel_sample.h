/* A bundle has no name of its own, so messages know it by a few of its kernels. */
#pragma once

#include "base/list.h"

enum { KERNEL_SAMPLE_SIZE = 4 };

/* The symbols of the first kernels, copied; none when `code_object` cannot be read. */
string_list kernel_sample(struct bytes code_object, struct arena *arena);
