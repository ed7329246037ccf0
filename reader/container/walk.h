/* Finding the images in a file, by content and through any nesting of containers. */
#pragma once

#include "base/error.h"
#include "reader/image.h"

/* Where the walk stands. A container copies it, extends the name and walks on. */
struct walk {
    struct arena *arena; /* owns the names and the list */
    image_list *images;
    struct image place; /* what every image found from here inherits */
    unsigned depth;
};

/*
 * Adds the images in `bytes`. When there are none, returns what the bytes are instead, as in
 * "a text file"; otherwise NULL. `is_host` tells whether they are host code.
 */
const char *walk_bytes(const struct walk *walk, struct bytes bytes, bool *is_host);

/* The walk inside a container's part called `part`. */
struct walk walk_into(const struct walk *walk, const char *part);

/* Adds an image that stands for the container being walked, which cannot be decoded. */
void walk_damaged(const struct walk *walk, enum defect_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The containers. */
void archive_walk(const struct walk *walk, struct bytes archive);

#define BUNDLE_MAGIC BYTES_LITERAL("__CLANG_OFFLOAD_BUNDLE__")

/* Walks bundles that follow each other with zeros between. `base` is their file offset. */
void bundles_walk(const struct walk *walk, struct bytes bundles, uint64_t base);
