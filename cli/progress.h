/* A line on standard error that shows how far a long run has come, on a terminal only. */
#pragma once

#include <stdio.h>

/* Until this is called, nothing is shown. */
void progress_enable(void);

/* Call these from one thread at a time. Nothing appears in the first half second. */
void progress_show(const char *activity, size_t done, size_t total);

/* Erases the line, so that other output can follow. */
void progress_clear(void);

/* The same, if `out` is about to be written and is a terminal. */
void progress_make_way(FILE *out);
