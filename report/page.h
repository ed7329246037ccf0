/* Lines of text that mention places in code. All their source lines are looked up at once. */
#pragma once

#include <stdio.h>

#include "reader/source.h"

struct page_line {
    const char *text;
    bool is_heading;
    struct code_site site;
    const char *lead;     /* stands between the text and the place */
    const char *fallback; /* the place when no source line is known; NULL drops the lead too */
    const struct source_location *location;
};

struct page {
    struct arena arena;
    LIST(struct page_line) lines;
};

/* The caller may fill in more through the result, until it adds the next line. */
struct page_line *page_add(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* The sites' images must still be readable. */
void page_locate(struct page *page);

void page_print(FILE *out, struct page *page, bool has_color);
void page_release(struct page *page);
