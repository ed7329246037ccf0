#include "report/report.h"

#include "base/numbers.h"

static const struct format *const formats[] = {
    &text_format,
    &json_format,
};

const struct format *format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    return NULL;
}

const char *format_names(struct arena *arena)
{
    string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        *LIST_PUSH(arena, names) = formats[i]->name;
    return string_list_join(arena, names, "|", names.count);
}
