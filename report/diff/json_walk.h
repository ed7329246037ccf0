/*
 * Stepping through the members of a large JSON document.
 *
 * Jansson can only parse a whole value, which for a large library's report takes seconds and
 * gigabytes. This finds the few values that are wanted, and hands just those to Jansson.
 */
#pragma once

#include <jansson.h>

#include "base/bytes.h"

/* After an error every step fails and `pos` stays at the bad place. */
struct json_walk {
    struct bytes text;
    size_t pos;
    const char *error;
};

/* Steps into an object or array, whose first character is `opener`. */
void json_walk_enter(struct json_walk *walk, char opener);

/* Whether the array has another item. The caller must take or skip it. */
bool json_walk_item(struct json_walk *walk);

/* Whether the object has another member, whose key is as it is spelt. The same applies. */
bool json_walk_member(struct json_walk *walk, struct bytes *key);

void json_walk_skip(struct json_walk *walk);

/* Parses the next value. NULL after an error. */
json_t *json_walk_take(struct json_walk *walk);

/* Requires that only white space is left. */
void json_walk_finish(struct json_walk *walk);
