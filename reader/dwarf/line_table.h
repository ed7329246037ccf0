/*
 * The rows of a DWARF line table.
 *
 * libdwarf is not asked for these. Debian 12's starts each DWARF 5 sequence in file 0 instead of
 * file 1, so a header's inline function lands in the main source, and its rows do not show where.
 */
#pragma once

#include "base/list.h"

struct line_row {
    uint64_t start;
    uint64_t end;
    uint64_t origin; /* a row with no line takes that of an earlier one, which starts here */
    uint64_t file;
    uint32_t line;
    uint32_t column;
};

typedef LIST(struct line_row) line_row_list;

/* `table` runs from the table's header to the end of the section. 0 when it is cut short. */
unsigned line_table_version(struct bytes table);

/* Sorted by their ends, without those of discarded code. Damage ends the list. */
line_row_list line_table_rows(struct bytes table, struct arena *arena);
