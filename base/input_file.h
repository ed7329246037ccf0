/* A file's bytes, read-only. No descriptor stays open. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct input_file {
    struct bytes bytes;
    bool is_mapped; /* otherwise it was read into memory, as a pipe must be */
    uint64_t device;
    uint64_t inode;
};

/* "-" is standard input. */
struct error *input_file_open(struct input_file *file, const char *path);
void input_file_close(struct input_file *file);

/* Returns the pages of `range`, a part of a mapped file, to the system. It stays readable. */
void input_file_drop_pages(struct bytes range);
