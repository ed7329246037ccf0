/* Names from inputs as Markdown that renders as the same text. */
#pragma once

#include "base/arena.h"

/* A comment on a pull request holds 65,536 characters, so long text is cut and rows are capped. */
enum { MARKDOWN_MOST_ROWS = 40 };

const char *markdown_text(struct arena *arena, const char *text);

/* The same of a symbol, demangled. */
const char *markdown_name(struct arena *arena, const char *symbol);
