#include "report/page.h"

#include "base/text.h"

struct page_line *page_add(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&page->arena, format, arguments);
    va_end(arguments);
    struct page_line *line = LIST_PUSH(&page->arena, page->lines);
    *line = (struct page_line){.text = text};
    return line;
}

void page_locate(struct page *page)
{
    source_query_list queries = {0};
    FOR_EACH (line, page->lines)
        source_ask(&queries, &page->arena, &line->site, &line->location);
    uint64_t room = UINT64_MAX;
    source_locate(queries, &room, &page->arena);
}

void page_print(FILE *out, struct page *page, bool has_color)
{
    struct arena *arena = &page->arena;
    FOR_EACH (line, page->lines) {
        const char *place =
            line->location ? source_describe(line->location, arena) : line->fallback;
        const char *text =
            place ? arena_printf(arena, "%s%s%s", line->text, line->lead, place) : line->text;
        bool is_bold = has_color && line->is_heading;
        fprintf(out, "%s%s%s\n", is_bold ? "\033[1m" : "",
                text_printable(arena, bytes_of_string(text)), is_bold ? "\033[0m" : "");
    }
}

void page_release(struct page *page)
{
    arena_release(&page->arena);
}
