/*
 * Each image's DWARF is read in a child process. libdwarf can crash or spin on damaged input,
 * and that must cost the locations only.
 */
#pragma once

#include "reader/source.h"

/* Answers what it can of `queries`, which are all about `image`. False if no child could start. */
bool child_ask(struct bytes image, source_query_list queries, struct arena *arena);
