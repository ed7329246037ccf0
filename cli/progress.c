#include "cli/progress.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DELAY_MS = 500, INTERVAL_MS = 100 };

static bool is_enabled;
static bool is_showing;
static int64_t next_ms;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void progress_enable(void)
{
    const char *terminal = getenv("TERM");
    is_enabled = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    next_ms = now_ms() + FIRST_DELAY_MS;
}

void progress_show(const char *activity, size_t done, size_t total)
{
    if (!is_enabled || now_ms() < next_ms)
        return;
    next_ms = now_ms() + INTERVAL_MS;
    is_showing = true;
    fprintf(stderr, "\rwavecheck: %s: %zu of %zu\033[K", activity, done, total);
}

void progress_clear(void)
{
    if (is_showing)
        fputs("\r\033[K", stderr);
    is_showing = false;
}

void progress_make_way(FILE *out)
{
    if (is_showing && isatty(fileno(out)))
        progress_clear();
}
