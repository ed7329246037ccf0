/* JSON values as an indented outline for people, so that each dump is written only once. */
#include "base/text.h"
#include "report/value.h"

static void write_text(FILE *out, const char *text, size_t size)
{
    SCOPED(arena_release) struct arena scratch = {0};
    fputs(text_printable(&scratch, (struct bytes){(const uint8_t *)text, size}), out);
}

static void write_scalar(FILE *out, const json_t *value)
{
    if (json_is_string(value))
        write_text(out, json_string_value(value), json_string_length(value));
    else
        json_dumpf(value, out, JSON_ENCODE_ANY);
}

static bool is_container(const json_t *value)
{
    return json_is_object(value) || json_is_array(value);
}

static bool is_array_of_scalars(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (is_container(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

/* A short record reads best on one line. */
static bool is_short_record(const json_t *value)
{
    enum { MOST_FIELDS = 4 };
    const char *key = NULL;
    json_t *field = NULL;
    json_object_foreach ((json_t *)value, key, field) {
        if (is_container(field))
            return false;
    }
    return json_is_object(value) && json_object_size(value) <= MOST_FIELDS;
}

static void write_flat(FILE *out, const json_t *value)
{
    const char *key = NULL;
    json_t *field = NULL;
    const char *separator = "";
    fputc(json_is_array(value) ? '[' : '{', out);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? ", " : "", out);
        write_scalar(out, json_array_get(value, i));
    }
    json_object_foreach ((json_t *)value, key, field) {
        fputs(separator, out);
        write_text(out, key, strlen(key));
        fputs(": ", out);
        write_scalar(out, field);
        separator = ", ";
    }
    fputc(json_is_array(value) ? ']' : '}', out);
}

/* Those who build the values bound their depth. */
// NOLINTBEGIN(misc-no-recursion)
static void write_members(FILE *out, const json_t *object, int indent, bool continues_line);

/* Writes what follows "key:" or "-". */
static void write_value(FILE *out, const json_t *value, int indent, bool is_item)
{
    if (!is_container(value) || is_array_of_scalars(value) || is_short_record(value)) {
        fputc(' ', out);
        (is_container(value) ? write_flat : write_scalar)(out, value);
        fputc('\n', out);
        return;
    }
    bool continues_line = is_item && json_is_object(value);
    fputc(continues_line ? ' ' : '\n', out);
    write_members(out, value, indent, continues_line);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fprintf(out, "%*s-", indent, "");
        write_value(out, json_array_get(value, i), indent + 2, true);
    }
}

static void write_members(FILE *out, const json_t *object, int indent, bool continues_line)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)object, key, value) {
        fprintf(out, "%*s", continues_line ? 0 : indent, "");
        write_text(out, key, strlen(key));
        fputc(':', out);
        write_value(out, value, indent + 2, false);
        continues_line = false;
    }
}
// NOLINTEND(misc-no-recursion)

void value_write_outline(FILE *out, const json_t *object, int indent)
{
    write_members(out, object, indent, false);
}
