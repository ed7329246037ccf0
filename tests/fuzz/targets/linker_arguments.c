/* The command line of ld.wavecheck, a word to a line. Nothing is run. */
#include "cli/linker_arguments.h"

#include <stdlib.h>

#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(arena_release) struct arena arena = {0};
    LIST(char *) words = {0};
    for (char *rest = arena_string(&arena, (struct bytes){data, size}); rest;)
        *LIST_PUSH(&arena, words) = strsep(&rest, "\n");
    int count = (int)words.count;
    *LIST_PUSH(&arena, words) = NULL;

    struct linker_arguments arguments = linker_arguments_parse(count, words.items, &arena);
    FOR_EACH (input, arguments.inputs)
        if (input->word + input->word_count > arguments.words.count)
            abort();
    return 0;
}
