/* The command line. */
#pragma once

#include "base/error.h"
#include "report/report.h"
#include "validate/check.h"

enum exit_status {
    EXIT_CLEAN,
    EXIT_FINDINGS,
    EXIT_TROUBLE, /* the job could not be done */
};

/* Which relocatables form a link. */
enum grouping { GROUP_AS_NAMED, GROUP_ALL, GROUP_NONE };

enum color { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct options {
    struct arena arena;
    string_list operands; /* after the command's name */
    const struct command *command;
    bool wants_help;
    bool wants_version;
    bool ends_process; /* the command is all that this process does */

    enum grouping grouping;
    struct read_options read;
    struct check_options check;
    string_list kernel_globs;
    string_list targets;
    const char *config_path; /* NULL: the default, if it exists */
    enum severity fail_on;
    unsigned threads; /* 0: one for each core */

    bool lds_is_argument;
    bool takes_whole_archives;

    const struct format *format;
    const char *output; /* NULL: standard output */
    uint32_t dumps;
    bool wants_resources;
    struct row_selection selection;
    enum color color;
    enum source_lines source_lines;
    bool is_quiet;
};

/* The options borrow from `argv`. Release them whatever the result. */
struct error *options_parse(struct options *options, int argc, char **argv);
void options_release(struct options *options);

/* Decimal, or hexadecimal after "0x". */
bool options_parse_number(const char *text, uint64_t *number);

/* Adds target ids, with commas between them, to those required. False if one names no GPU. */
bool options_add_gpus(struct options *options, const char *ids);

void options_print_help(FILE *out);
