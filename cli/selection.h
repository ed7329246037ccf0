/* The values of --sort and --where. Each function returns false for one that it does not take. */
#pragma once

#include "report/resource_table.h"

/* A metric, or "name". */
bool selection_set_order(struct row_selection *selection, const char *text);

/* A metric, one of < <= = == != >= >, and a number. */
bool selection_add_condition(struct row_selection *selection, struct arena *arena,
                             const char *text);

/* The metrics' names, with ", " between them. */
const char *selection_list_columns(struct arena *arena);
