#include "report/diff/json_walk.h"

static bool is_space(uint8_t c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* The next character that is not white space, or -1. */
static int peek(struct json_walk *walk)
{
    while (!walk->error && walk->pos < walk->text.size && is_space(walk->text.data[walk->pos]))
        walk->pos++;
    return !walk->error && walk->pos < walk->text.size ? walk->text.data[walk->pos] : -1;
}

static bool accept(struct json_walk *walk, char c)
{
    bool matches = peek(walk) == c;
    walk->pos += matches;
    return matches;
}

static void fail(struct json_walk *walk, const char *error)
{
    if (!walk->error)
        walk->error = walk->pos < walk->text.size ? error : "the end, too early";
}

static void skip_string(struct json_walk *walk)
{
    const uint8_t *data = walk->text.data;
    for (size_t backslashes = 1; backslashes % 2;) {
        const uint8_t *quote = memchr(data + walk->pos + 1, '"', walk->text.size - walk->pos - 1);
        walk->pos = quote ? (size_t)(quote - data) : walk->text.size;
        if (!quote)
            return;
        for (backslashes = 0; data[walk->pos - 1 - backslashes] == '\\';)
            backslashes++;
    }
    walk->pos++;
}

void json_walk_skip(struct json_walk *walk)
{
    peek(walk);
    for (size_t depth = 0; !walk->error && walk->pos < walk->text.size;) {
        uint8_t c = walk->text.data[walk->pos];
        bool closes = c == '}' || c == ']';
        if (depth == 0 && (closes || c == ',' || c == ':'))
            return;
        depth = depth + (c == '{' || c == '[') - closes;
        if (c == '"')
            skip_string(walk);
        else
            walk->pos++;
    }
    fail(walk, "");
}

void json_walk_enter(struct json_walk *walk, char opener)
{
    if (!accept(walk, opener))
        fail(walk, opener == '{' ? "a value that should be an object"
                                 : "a value that should be an array");
}

static bool has_next(struct json_walk *walk, char closer)
{
    if (accept(walk, closer))
        return false;
    accept(walk, ',');
    int next = peek(walk);
    if (next < 0 || next == '}' || next == ']' || next == ':')
        fail(walk, "misplaced punctuation");
    return !walk->error;
}

bool json_walk_item(struct json_walk *walk)
{
    return has_next(walk, ']');
}

bool json_walk_member(struct json_walk *walk, struct bytes *key)
{
    if (!has_next(walk, '}'))
        return false;
    size_t start = walk->pos;
    if (peek(walk) == '"')
        skip_string(walk);
    size_t end = walk->pos;
    if (end == start || !accept(walk, ':'))
        fail(walk, "a member with no key");
    else
        *key = bytes_slice(walk->text, start + 1, end - start - 2);
    return !walk->error;
}

json_t *json_walk_take(struct json_walk *walk)
{
    size_t start = walk->pos;
    json_walk_skip(walk);
    if (walk->error)
        return NULL;
    json_t *value = json_loadb(bytes_chars(walk->text) + start, walk->pos - start,
                               JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    if (!value)
        *walk = (struct json_walk){walk->text, start, "a value that is not JSON"};
    return value;
}

void json_walk_finish(struct json_walk *walk)
{
    if (peek(walk) >= 0)
        fail(walk, "text after the report");
}
