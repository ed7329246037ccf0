#include "cli/commands.h"

#include "base/text.h"
#include "cli/progress.h"

const struct command commands[] = {
    {"check", "PATH...", "compare each kernel's needs with its grant (default)", command_check},
    {"why", "KERNEL PATH...", "show the calls and lines behind a kernel's figures", command_why},
    {"explain", "[RULE]", "print a rule's text, or list the rules", command_explain},
    {"diff", "OLD NEW", "compare two builds or saved JSON reports", command_diff},
    {0},
};

const struct command *command_named(const char *name)
{
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return NULL;
}

enum exit_status complain(struct error *err)
{
    if (!err)
        return EXIT_CLEAN;
    SCOPED(arena_release) struct arena scratch = {0};
    progress_clear();
    fprintf(stderr, "wavecheck: error: %s\n",
            text_printable(&scratch, bytes_of_string(err->message)));
    error_free(err);
    return EXIT_TROUBLE;
}

enum exit_status finish_standard_output(void)
{
    bool is_lost = fflush(stdout) != 0 || ferror(stdout);
    return complain(is_lost ? error_from_errno("standard output") : NULL);
}

struct error *open_report(struct output_file *file, const struct options *options)
{
    FOR_EACH (path, options->operands)
        if (options->output && output_file_would_replace(options->output, *path))
            return error_new("%s: the report would overwrite an input", options->output);
    return output_file_open(file, options->output);
}
